"""Keeps the errors of bundle finalizers, which the SDK only logs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from apache_beam.transforms import core

from lowtide.runner.attempt import running_attempt, running_attempt_or_none


def _keeping_errors(callback: Callable[[], object], step: str) -> Callable[[], None]:
    def call() -> None:
        try:
            callback()
        except Exception as error:
            running_attempt().ignored.append((step, error))
            raise

    return call


def keep_errors() -> None:
    register = core._BundleFinalizerParam.register

    def register_and_watch(finalizer: Any, callback: Callable[[], object]) -> None:
        attempt = running_attempt_or_none()
        register(finalizer, _keeping_errors(callback, attempt.transform()) if attempt else callback)

    core._BundleFinalizerParam.register = register_and_watch
