"""The pytest plugin's options, markers and fixture. `lowtide.suite` does its work.

A sweep runs in processes of its own, because the hash order of this one cannot be set any more.
So a failure's recording replays with the `lowtide` command, like any other.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from lowtide.host.simulated_run import SimulatedRun

_OLDEST_PYTEST = 8


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lowtide")
    group.addoption(
        "--lowtide-all", action="store_true", help="Sweep every test that runs a Beam pipeline"
    )
    group.addoption(
        "--lowtide-seeds", type=int, metavar="N", help="Seeds of each test, whatever it asks for"
    )
    group.addoption(
        "--lowtide-strict", action="store_true", help="Make each of Lowtide's warnings a failure"
    )
    group.addoption(
        "--lowtide-out", default="lowtide-out", metavar="DIR", help="Where recordings are kept"
    )


def _is_hosted(config: pytest.Config) -> bool:
    """Whether this is the pytest that runs inside a simulated run."""
    return config.pluginmanager.has_plugin("lowtide-hosted")


def _asks_for_sweep(item: pytest.Item) -> bool:
    return bool(item.get_closest_marker("lowtide")) or "lowtide" in getattr(
        item, "fixturenames", ()
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "lowtide(seeds=20, drain=False, strict=False, offline=False, feeds={}): run the test's "
        "Beam pipelines on a simulated cluster with faults, once for each seed",
    )
    config.addinivalue_line("markers", "no_lowtide: leave this test out of Lowtide's sweeps")
    seeds = config.getoption("lowtide_seeds", None)
    if seeds is not None and seeds < 1:
        raise pytest.UsageError(f"--lowtide-seeds is {seeds}: expected 1 or more")


def _install_sweeps(config: pytest.Config) -> None:
    """A suite that asks for no sweep gets no hooks, so it may have any version of pytest."""
    installed = config.pluginmanager.has_plugin("lowtide-sweeps")
    if installed or _is_hosted(config) or config.getoption("collectonly"):
        return
    if int(pytest.__version__.partition(".")[0]) < _OLDEST_PYTEST:
        raise pytest.UsageError(
            f"Lowtide needs pytest {_OLDEST_PYTEST} or later, and this is {pytest.__version__}"
        )
    from lowtide.suite.plugin import Sweeps

    config.pluginmanager.register(Sweeps(config, _asks_for_sweep), "lowtide-sweeps")


def pytest_collection(session: pytest.Session) -> None:
    """So early, the sweep server imports Beam while the tests do."""
    if session.config.getoption("lowtide_all", False):
        _install_sweeps(session.config)


def pytest_collection_finish(session: pytest.Session) -> None:
    if any(map(_asks_for_sweep, session.items)):
        _install_sweeps(session.config)


@pytest.fixture(name="lowtide")
def _simulated_run(request: pytest.FixtureRequest) -> SimulatedRun:
    """The simulated run that this test is in. Asking for it implies the marker `lowtide`."""
    if not _is_hosted(request.config):
        pytest.fail("name the fixture `lowtide` as a parameter, or mark the test", pytrace=False)
    from lowtide.host.simulated_run import SimulatedRun

    return SimulatedRun()
