"""What the way in which a program ends means for its run's verdict."""

from __future__ import annotations

import atexit
import gc
import io
import threading
from contextlib import suppress

from lowtide import _native
from lowtide._text import printable
from lowtide.determinism import callers, threads
from lowtide.host.caught_failures import caught_failures
from lowtide.host.stacks import describe_error

_DRAIN_NOTE = (
    "The program failed after its job was drained. A drain stops the sources early, so a check of "
    "exact contents may rightly fail."
)


def excuse_caught_failure(run: _native.Run, error: BaseException | None) -> None:
    if error is None or not caught_failures.ended_by_pending(error):
        caught_failures.excuse_pending(run)


def judge_error(error: BaseException) -> tuple[str, str, str]:
    """The verdict, the cause and the detail."""
    if isinstance(error, _native.UnsupportedError):
        return "unsupported", "unsupported-feature", str(error)
    if isinstance(error, SystemExit):
        return "wrong", "program-failed", printable(f"it called sys.exit({error.code!r})")
    cause = "assertion-failed" if isinstance(error, AssertionError) else "program-failed"
    return "wrong", cause, describe_error(error)


def report_error(run: _native.Run, program: str, error: BaseException) -> None:
    verdict, cause, detail = judge_error(error)
    if job := caught_failures.excused_cause_of(error):
        run.simulation.report(verdict, job.transform, job.cause, job.detail, job.file, job.line)
    else:
        run.simulation.report(verdict, program, cause, detail, *callers.line_of_error(error))
    if verdict == "wrong" and run.outcome().state == "DRAINED":
        run.simulation.note(_DRAIN_NOTE)


def shut_down_interpreter() -> None:
    """What Python would do as it exits."""
    threads.wind_down()
    if threading.active_count() > 1:
        threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()


def flush_open_files() -> None:
    for file in gc.get_objects():
        if issubclass(type(file), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
            with suppress(OSError, ValueError):
                file.flush()
