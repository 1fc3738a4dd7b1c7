"""Brings a run to its verdict, however its program ends or sticks, and answers the request."""

from __future__ import annotations

import os
import sys
import traceback
from contextlib import suppress
from os import getpid  # A test may replace `os.getpid`.
from types import FrameType
from typing import NoReturn

from lowtide import _native, determinism
from lowtide._text import printable
from lowtide.determinism import callers, run_context
from lowtide.host import folder, program_end
from lowtide.host.caught_failures import caught_failures
from lowtide.host.debugger import debug
from lowtide.host.effects import Effects
from lowtide.host.program import Program
from lowtide.host.request import Answer, Request
from lowtide.host.stacks import describe_call, describe_error
from lowtide.host.waiting import Waiting
from lowtide.host.written_files import WrittenFiles
from lowtide.network.guard import Guard


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()  # type: ignore[union-attr]


class Conclusion:
    """It holds what belongs to one run. A forked run is given its own request, id and folder."""

    def __init__(self, program: Program, request: Request, folders: str, single_run: bool) -> None:
        self._program = program
        self._single_run = single_run
        self.request = request
        self.pid = getpid()
        self.folder = folder.RunFolder(folders)
        self.run: _native.Run | None = None
        self.waiting = Waiting(self._finish, self._stop_program)
        self.network = Guard(program.name)
        self.effects: Effects
        self.written: WrittenFiles | None = None
        self._last_failure: BaseException | None = None

    def open_run(self) -> _native.Run:
        if self.run is None:
            trace_fd = self.request.trace_fd if self.request.wants_trace else None
            self.run = _native.Run(self.request.spec, trace_fd=trace_fd)
        return self.run

    def refuse(self, transform: str, detail: str, file: str, line: int) -> NoReturn:
        if getpid() != self.pid:
            raise _native.UnsupportedError(detail)
        run = self.open_run()
        run.simulation.report("unsupported", transform, "unsupported-feature", detail, file, line)
        self._finish()

    def remember_failure(self, error: BaseException) -> None:
        if self.request.wants_debugger:
            self._last_failure = error

    def explain_blocked_call(
        self, actor: determinism.Actor, reason: str, frame: FrameType | None
    ) -> None:
        detail = describe_call(reason, frame)
        if self.request.wants_debugger and frame:
            debug(detail, frame, None)
        if actor is not run_context.driver:
            actor.tell_blocked(detail, frame)
            return
        self._stop_program("hang", "blocked-call", reason, frame)

    def _stop_program(
        self, verdict: str, cause: str, reason: str, frame: FrameType | None
    ) -> NoReturn:
        detail = describe_call(reason, frame)
        where = callers.line_of_call(frame)
        self.open_run().simulation.report(verdict, self._program.name, cause, detail, *where)
        self._finish()

    def explain_sleeps(
        self, actor: determinism.Actor, reason: str, frame: FrameType | None
    ) -> None:
        actor.tell_blocked(describe_call(reason, frame), frame)

    def abandon(self, verdict: str, cause: str, reason: str, frame: FrameType) -> None:
        transform = run_context.bundle.transform() if run_context.bundle else self._program.name
        blame = _native.Blame(
            transform, cause, describe_call(reason, frame), *callers.line_of_call(frame)
        )
        warnings = [_native.Blame(*finding) for finding in self.network.findings(frame)]
        self._answer(Answer.OUTCOME, _native.Outcome(verdict, blame, warnings).encode())

    def conclude(self, error: BaseException | None) -> NoReturn:
        if isinstance(error, SystemExit) and not error.code:
            error = None
        error = caught_failures.escaped() if error is None else error
        if getpid() != self.pid:
            os._exit(0 if error is None else 1)
        try:
            if self.run:
                program_end.excuse_caught_failure(self.run, error)
            if error is not None:
                self._report(error)
            if not run_context.bundle:
                self._wind_down()
            self._finish()
        except BaseException as failure:
            self.give_up(failure)

    def _report(self, error: BaseException) -> None:
        if isinstance(error, _native.InputError):
            raise error
        verdict, _, detail = program_end.judge_error(error)
        if self.waiting.session is None and verdict == "wrong":
            detail += "".join(f"\nBefore that, {it[2]}" for it in self.network.findings())
            raise _native.InputError(f"{self._program.path}: it ran no pipeline: {detail}")
        if not self.has_verdict():
            self._last_failure = error
            program_end.report_error(self.open_run(), self._program.name, error)
            if verdict == "wrong" and self.waiting.session:
                self.waiting.session.explain_profile()

    def has_verdict(self) -> bool:
        return self.run is not None and bool(self.run.outcome().blame)

    def _wind_down(self) -> None:
        """What the interpreter would do as it exits, with a job that nobody waited for."""
        if self.waiting.session is None and not self.has_verdict():
            raise _native.InputError(f"{self._program.path}: it ran no pipeline")
        if self.waiting.session and not self.has_verdict():
            self.waiting.session.close()
        program_end.shut_down_interpreter()

    def _finish(self) -> NoReturn:
        if not run_context.bundle:
            if self.effects.wrote_files:
                program_end.flush_open_files()
            if self.written:
                self.written.hand_over()
        run = self.open_run()
        self.network.report(run.simulation)
        stalls = (f"{step} has a thread that ran in real time" for step in run_context.free_running)
        for escape in [*self.effects.escapes, *stalls]:
            run.simulation.note(f"{escape}, which the seed does not control")
        error = self._last_failure
        if self.request.wants_debugger and error and run.outcome().verdict == "wrong":
            debug(describe_error(error), None, error)
        # A job cannot be taken down from within one of its bundles.
        outcome = run.outcome() if run_context.bundle else run.finish()
        self._answer(Answer.OUTCOME, outcome.encode())

    def give_up(self, error: BaseException) -> NoReturn:
        if isinstance(error, _native.InputError):
            self._answer(Answer.INPUT_ERROR, printable(str(error)).encode())
        self._answer(Answer.BUG, printable("".join(traceback.format_exception(error))).encode())

    def _answer(self, kind: Answer, content: bytes) -> NoReturn:
        run_context.driver = None
        flush_output()
        self.request.answer(kind, content)
        self.exit()

    def exit(self) -> NoReturn:
        if not self._single_run:  # The janitor would, but only at the end of a long sweep.
            folder.remove(self.folder.path)
        os._exit(0)
