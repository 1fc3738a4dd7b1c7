"""The hooks that put a sweep in the place of a test, in the user's own pytest."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import pytest

from lowtide.suite import outcome
from lowtide.suite.arguments import sweep_words
from lowtide.suite.client import SweepClient
from lowtide.suite.probe import Probe

_SWEPT = pytest.StashKey[bool]()
_OUTCOMES = (Exception, pytest.fail.Exception, pytest.skip.Exception)


def _do_nothing() -> None:
    pass


class Sweeps:
    def __init__(self, config: pytest.Config, is_marked: Callable[[pytest.Item], bool]) -> None:
        self._is_marked = is_marked
        self._probe = Probe() if config.getoption("lowtide_all") else None
        self._probed_call: pytest.Item | None = None
        self._client = SweepClient(config.invocation_params.dir)
        config.add_cleanup(self._client.close)

    # These wrappers are innermost, so that capture, xfail and time limits cover the sweep.

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        item.stash[_SWEPT] = self._is_marked(item) and not item.get_closest_marker("no_lowtide")
        if item.stash[_SWEPT]:
            # Each run sets up the test's fixtures for itself.
            vars(item).update(setup=_do_nothing, teardown=_do_nothing)
        if probe := self._probe_for(item):
            with probe.watching():
                yield
            item.stash[_SWEPT] = probe.fired
        else:
            yield

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        if probe := self._probe_for(item):
            self._probed_call = item
            try:
                with probe.watching():
                    yield
            finally:
                self._probed_call = None
            item.stash[_SWEPT] = probe.fired
        elif item.stash.get(_SWEPT, False):
            vars(item).update(runtest=_do_nothing)
            try:
                yield
            finally:
                del vars(item)["runtest"]
        else:
            yield
        if item.stash.get(_SWEPT, False):
            self._sweep(item)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        """A fixture may check what the pipeline did, which here has not run."""
        with suppress(*(_OUTCOMES if item.stash.get(_SWEPT, False) else ())):
            yield

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        if self._probe and self._probe.fired and item is self._probed_call:
            report.outcome, report.longrepr = "passed", None  # A subtest that the probe stopped.
        if call.excinfo and call.excinfo.errisinstance(outcome.NotSweptError):
            report.outcome = "failed"
            vars(report).pop("wasxfail", None)
        return report

    def _probe_for(self, item: pytest.Item) -> Probe | None:
        left_out = item.stash.get(_SWEPT, False) or item.get_closest_marker("no_lowtide")
        return self._probe if item.path.suffix == ".py" and not left_out else None

    def _sweep(self, item: pytest.Item) -> None:
        __tracebackhide__ = True
        # The test's own fixtures may hold a port or a file that the runs will need.
        with suppress(*_OUTCOMES):
            item.session._setupstate.teardown_exact(item.parent)  # type: ignore[arg-type]
        vars(item).pop("_excinfo", None)  # What unittest has made of the probe's exception.
        words = sweep_words(item, may_fail=outcome.may_fail(item))
        outcome.conclude(item, self._client.sweep(words))
