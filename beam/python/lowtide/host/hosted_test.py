"""Runs one pytest test, fixtures and all, as the program of a run.

A failure is the run's, even if the test is marked to fail: the plugin applies such marks to the
whole sweep.
"""

from __future__ import annotations

import functools
import gc
import os
import sys
from collections.abc import Callable, Generator
from contextlib import suppress
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, NoReturn

import pytest

from lowtide import pytest_plugin
from lowtide._native import InputError
from lowtide.determinism import callers, run_context
from lowtide.host.caught_failures import caught_failures
from lowtide.host.folder import TEMP_DIR
from lowtide.suite import endings

# Capturing and the fault handler would keep files open, which forked runs could not share.
_OPTIONS = ["-qq", "-s", "-p", "no:faulthandler", f"--basetemp={TEMP_DIR}/pytest"]
# Plugins are imported before pytest starts, and it would warn of that.
_OPTIONS += ["-W", "ignore::pytest.PytestAssertRewriteWarning"]
# What the project's own `addopts` may ask for, and one test in one process has no use for.
_OVERRIDES = {
    "numprocesses": 0,
    "dist": "no",
    "keyword": "",
    "markexpr": "",
    "deselect": None,
    "lf": False,
    "stepwise": False,
    "usepdb": False,
    "no_cov": True,
    "reruns": 0,
    "tbstyle": "native",
}


@functools.cache
def import_pytest() -> None:
    """Its plugins too, which it would otherwise import anew for each test."""
    for name in import_module("_pytest.config").default_plugins:
        import_module(f"_pytest.{name}")
    if not os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        for plugin in entry_points(group="pytest11"):
            with suppress(Exception):  # pytest reports it, unless the project has turned it off.
                plugin.load()
    gc.freeze()


class _OneTest:
    __name__ = "lowtide-hosted"

    def __init__(self, path: str, conclude: Callable[[BaseException | None], NoReturn]) -> None:
        self._path = path
        self._conclude = conclude
        self._error: BaseException | None = None
        self._kind: endings.Kind = "passed"
        self._reason = ""

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        vars(config.option).update(_OVERRIDES)
        if not config.pluginmanager.is_registered(pytest_plugin):
            config.pluginmanager.register(pytest_plugin)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_parse(self) -> Generator[None, Any, Any]:
        return (yield from self._explaining_errors())

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, Any, Any]:
        return (yield from self._explaining_errors())

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._refuse(report.longreprtext)

    def pytest_internalerror(self, excrepr: object) -> None:
        self._conclude(RuntimeError(f"pytest has failed:\n{excrepr}"))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if len(session.items) > 1:
            names = ", ".join(item.name for item in session.items)
            self._conclude(InputError(f"{self._path}: name one of these tests: {names}"))
        for item in session.items:
            if module := getattr(item, "module", None):
                callers.test_modules.add(module.__name__)
            # unittest calls these on its result, which under pytest is the item.
            vars(item).update(
                addExpectedFailure=lambda _, failure: self._note("xfailed", "", failure[1]),
                addUnexpectedSuccess=lambda _: None,
            )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if report.skipped and hasattr(report, "wasxfail"):
            said_so = isinstance(error, pytest.xfail.Exception)
            self._note("xfailed", report.wasxfail, None if said_so else error)
        elif report.skipped and call.start:  # A subtest has no start, and is skipped alone.
            self._note("skipped", report.longrepr[2].removeprefix("Skipped: "), None)
        elif report.failed and not report.longreprtext.startswith("[XPASS(strict)]"):
            self._note("failed", "", error or AssertionError(report.longreprtext))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        return "", "", ""  # No letter of progress among what the test prints.

    def pytest_runtest_logfinish(self) -> None:
        ran_pipeline = run_context.on_early_draw is None  # The first pipeline clears it.
        endings.record(endings.Ending(self._kind, self._reason, ran_pipeline))
        if self._kind in ("skipped", "xfailed") and not ran_pipeline and self._error is None:
            self._conclude(InputError(f"{self._path}: pytest has {self._kind} it: {self._reason}"))
        self._conclude(self._error)

    def _explaining_errors(self) -> Generator[None, Any, Any]:
        """pytest would print them, where a sweep shows nothing."""
        try:
            return (yield)
        except Exception as error:
            self._refuse(str(error))

    def _refuse(self, reason: str) -> NoReturn:
        self._conclude(InputError(f"{self._path}: pytest could not collect this test:\n{reason}"))

    def _note(self, kind: endings.Kind, reason: str, error: BaseException | None) -> None:
        self._error = self._error or error
        if self._kind == "passed" or kind == "failed":
            self._kind, self._reason = kind, reason


def run_test(
    path: str, arguments: list[str], conclude: Callable[[BaseException | None], NoReturn]
) -> NoReturn:
    os.environ.pop("PYTEST_XDIST_WORKER", None)
    sys.path.insert(0, os.getcwd())  # As `python -m pytest` does.
    sys.argv = ["pytest", *arguments]  # Beam's options are read from there.
    caught_failures.watch(type(pytest.raises(Exception)))
    pytest.main([path, *arguments, *_OPTIONS], plugins=[_OneTest(path, conclude)])
    raise InputError(f"{path}: pytest could not collect this test")
