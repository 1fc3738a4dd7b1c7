"""One try at one bundle, on a greenlet that hands back to the engine only to sleep.

Exactly one attempt runs at a time, on the thread and the stack that started the simulation.
"""

from __future__ import annotations

import contextvars
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import greenlet

from lowtide import determinism
from lowtide.runner import sdk
from lowtide.runner.records import FOREVER_US

if TYPE_CHECKING:
    from lowtide._native import Bundle
    from lowtide.runner.buffers import Buffers
    from lowtide.runner.splittable import Splitter


class Abandoned(BaseException):
    """Unwinds a sleeping bundle whose worker has crashed or lost its shard."""


class _Running(threading.local):
    attempt: Attempt | None = None


_running = _Running()
#: Bundles that caught `Abandoned` and slept again. Freeing a greenlet would resume it.
_never_to_resume: list[Any] = []


def running_attempt() -> Attempt:
    assert _running.attempt is not None
    return _running.attempt


def running_attempt_or_none() -> Attempt | None:
    return _running.attempt


class Attempt:
    def __init__(self, bundle: Bundle, stage: int, label: str) -> None:
        self.bundle = bundle
        self.sampler: Any = None
        self.splitter: Splitter | None = None
        self.buffers: Buffers | None = None
        self.abandoned = False
        self.error: BaseException | None = None
        #: What its callbacks have raised, and in which steps.
        self.ignored: list[tuple[str, Exception]] = []
        self._label = label
        self._last_reading_us = bundle.now_us()
        self._skipped_us = 0
        self._actor = determinism.Actor(
            self.now_us, self.sleep, self.transform, (stage, bundle.shard()), bundle
        )
        self._greenlet: Any = None

    def start(self, work: Callable[[], None]) -> int | None:
        """Runs `work` until it ends, or until it wants to sleep for the span that is returned."""

        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self.error = error

        self._greenlet = greenlet.greenlet(guarded)
        self._greenlet.gr_context = contextvars.copy_context()
        return self.resume()

    def resume(self) -> int | None:
        self._greenlet.parent = greenlet.getcurrent()
        _running.attempt = self
        sdk.set_metrics_target(self.sampler)
        determinism.enter(self._actor)
        try:
            span_us: int | None = self._greenlet.switch()
        finally:
            determinism.leave()
            sdk.set_metrics_target(None)
            _running.attempt = None
        return span_us

    def abandon(self) -> None:
        """The engine's bundle is gone, so nothing that the user's code still does can commit."""
        self.abandoned = True
        if self.resume() is not None:
            _never_to_resume.append(self._greenlet)

    def afterwards(self, work: Callable[[], None]) -> None:
        """Runs a callback that follows the bundle. The engine cannot wait for it, so neither do its
        sleeps, and its errors only go to `ignored`."""
        self.splitter = self.buffers = self.error = None
        span_us = self.start(work)
        while span_us is not None and span_us < FOREVER_US:
            self._skipped_us += span_us
            span_us = self.resume()
        if span_us is not None:
            self.abandon()
        if isinstance(self.error, Exception):
            self.ignored.append((self._label, self.error))

    def use_sampler(self, sampler: Any) -> None:
        self.sampler = sampler
        sdk.set_metrics_target(sampler)

    def now_us(self) -> int:
        if self.bundle.alive():
            self._last_reading_us = self.bundle.now_us()
        return self._last_reading_us + self._skipped_us

    def sleep(self, span_us: int) -> None:
        self.now_us()
        self._greenlet.parent.switch(max(0, min(span_us, FOREVER_US)))
        if self.abandoned:
            raise Abandoned("the worker has crashed or has lost this bundle")
        if self.splitter is not None:
            self.splitter.slept()

    def transform(self) -> str:
        step = self.sampler and self.sampler.current_state().name_context
        return str(step.step_name) if step else self._label


sdk.install_hooks(
    in_bundle=lambda: _running.attempt is not None,
    watcher=lambda: _running.attempt and _running.attempt.splitter,
)
