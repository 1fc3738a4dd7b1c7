"""Runs one pytest test, fixtures and all, as the program of a run."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator
from typing import Any, NoReturn

import pytest

from lowtide import pytest_plugin
from lowtide._native import InputError
from lowtide.host.folder import TEMP_DIR

# Capturing and the fault handler would keep files open, which forked runs could not share.
_OPTIONS = ["-qq", "-s", "-p", "no:faulthandler", f"--basetemp={TEMP_DIR}/pytest"]
# What the project's own `addopts` may ask for, and one test in one process has no use for.
_OVERRIDES = {"numprocesses": 0, "dist": "no", "keyword": "", "markexpr": "", "no_cov": True}


class _OneTest:
    def __init__(self, path: str, conclude: Callable[[BaseException | None], NoReturn]) -> None:
        self._path = path
        self._conclude = conclude
        self._error: BaseException | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        vars(config.option).update(_OVERRIDES)
        config.stash[pytest_plugin.HOSTED] = True
        if not config.pluginmanager.is_registered(pytest_plugin):
            config.pluginmanager.register(pytest_plugin)
        return (yield)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if len(session.items) > 1:
            names = ", ".join(item.name for item in session.items)
            self._conclude(InputError(f"{self._path}: name one of these tests: {names}"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        # A unittest case keeps its failures to itself until pytest reports them.
        failures = [call.excinfo, *(getattr(item, "_excinfo", None) or ())]
        self._error = self._error or next((it.value for it in failures if it), None)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and self._error is None:
            self._error = AssertionError(report.longreprtext)

    def pytest_runtest_logfinish(self) -> None:
        self._conclude(self._error)


def run_test(
    path: str, arguments: list[str], conclude: Callable[[BaseException | None], NoReturn]
) -> NoReturn:
    os.environ.pop("PYTEST_XDIST_WORKER", None)
    sys.path.insert(0, os.getcwd())  # As `python -m pytest` does.
    pytest.main([path, *_OPTIONS, *arguments], plugins=[_OneTest(path, conclude)])
    raise InputError(f"{path}: pytest could not collect this test")
