"""One run of a program, from its first line to its verdict, in a process that ends with it."""

from __future__ import annotations

import atexit
import faulthandler
import os
import random
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from os import getpid  # A test may replace `os.getpid`.
from types import FrameType
from typing import Any, NoReturn

from lowtide import _native, determinism, pipeline_runner
from lowtide._text import printable
from lowtide.connectors import outside, refusals
from lowtide.determinism import callers, hashes, run_context, thread_locals
from lowtide.determinism.scheduler import scheduler
from lowtide.host import file_times, folder, growing_files, program_end
from lowtide.host.caught_failures import caught_failures, raises_from_run
from lowtide.host.debugger import debug
from lowtide.host.effects import Effects
from lowtide.host.janitor import Janitor
from lowtide.host.mocks import Originals
from lowtide.host.program import Program
from lowtide.host.request import Answer, Request
from lowtide.host.stacks import describe_call, describe_error
from lowtide.host.waiting import PolledResult, Waiting
from lowtide.host.watchdog import BlockedSites, Watchdog
from lowtide.host.written_files import WrittenFiles
from lowtide.network.guard import Guard
from lowtide.runner import Session, dofn_cache, translate

# Given the first request and what forbids forking, if anything does. Returns, in each process that
# it forks, the request to carry on with.
TakeOver = Callable[[Request, "str | None"], "Request | None"]


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()  # type: ignore[union-attr]


class Execution:
    def __init__(
        self,
        program: Program,
        request: Request,
        janitor: Janitor,
        single_run: bool,
        blocked_sites: BlockedSites,
        take_over: TakeOver | None,
    ) -> None:
        self._program = program
        self._request = request
        self._janitor = janitor
        self._single_run = single_run
        self._blocked_sites = blocked_sites
        self._take_over = take_over
        self._folder = folder.RunFolder(janitor.folders)
        self._run: _native.Run | None = None
        self._waiting = Waiting(self._finish, self._stop_program)
        self._network = Guard(program.name)
        self._written: WrittenFiles | None = None
        self._last_failure: BaseException | None = None

    def run(self) -> NoReturn:
        try:
            self._set_up()
            self._program.execute(self._conclude)
        except BaseException as error:
            self._give_up(error)

    def _set_up(self) -> None:
        spec = self._request.spec
        run_context.reset(spec.seed, spec.start_us, spec.data_seed)
        folder.adapt_standard_library()
        file_times.install()
        atexit._clear()
        os.register_at_fork(after_in_child=self._leave_simulation)
        self._pid = getpid()
        self._stand_guard()
        growing_files.create(spec.feed_names)
        self._effects = Effects()
        pipeline_runner.set_host(self._run_pipeline)
        refusals.end_run = self._refuse
        self._network.watch(True)
        outside.on_offline.append(self._confine)
        run_context.on_early_draw = lambda: self._effects.forbid_sharing("drew on the seed")
        run_context.on_failure = self._remember_failure
        run_context.on_blocked = self._explain_blocked_call
        run_context.on_restless = self._explain_sleeps
        run_context.job_runs = self._waiting.job_runs
        driver = run_context.driver = determinism.Actor(
            self._waiting.now_us,
            lambda span_us: scheduler.sleep(driver, span_us, self._waiting.sleep),
            lambda: self._program.name,
            "main",
        )
        hashes.cover_futures_and_threads()
        thread_locals.install()
        caught_failures.watch_unittest()
        determinism.switch(True)
        outside.refuse, outside.fed_objects = self._conclude, spec.fed_objects
        outside.begin_run(self._simulation_for_connector, spec.offline, spec.allowed_hosts)
        self._originals = Originals()

    def _stand_guard(self) -> None:
        self._request.redirect_output()
        faulthandler.enable(self._request.answer_fd, all_threads=False)
        self._watchdog = Watchdog(
            self._blocked_sites, self._abandon, self._request.trace_fd, self._exit
        )

    def _confine(self) -> None:
        with self._effects.as_the_hosts():
            self._network.confine()

    def _refuse(self, transform: str, detail: str, file: str, line: int) -> NoReturn:
        if getpid() != self._pid:
            raise _native.UnsupportedError(detail)
        run = self._open_run()
        run.simulation.report("unsupported", transform, "unsupported-feature", detail, file, line)
        self._finish()

    def _leave_simulation(self) -> None:
        """A process that the program forks must not run a copy of the simulation."""
        if run_context.driver:
            run_context.driver = run_context.bundle = None
            random.seed()
            self._janitor.release()

    def _run_pipeline(self, pipeline: Any, options: Any) -> Any:
        if run_context.bundle or getpid() != self._pid:
            self._conclude(_native.UnsupportedError("a pipeline in a DoFn or in a forked process"))
        if self._run:
            caught_failures.excuse_pending(self._run)
        if self._has_verdict():
            self._conclude(None)  # The verdict stands, and the program might try again for ever.
        try:
            translated = translate(pipeline, options)
            if self._waiting.session is None:
                self._fork_if_sound(translated)
            session = self._waiting.session or self._open_session()
            for sink in outside.expected_sinks:
                outside.services().add_sink(sink)
            outside.simulation()  # It reads the feeds that a test has given.
            self._waiting.count_job()
            job = session.run(translated)
        except (_native.UnsupportedError, _native.InputError) as error:
            self._conclude(error)
        result = PolledResult(job, self._waiting)
        if job.raised and raises_from_run(translated):
            result.wait_until_finish()
        return result

    def _fork_if_sound(self, translated: Any) -> None:
        with self._originals.restored():
            obstacle = self._effects.end_early_part()
        run_context.on_early_draw = None
        if self._take_over is None:
            return
        driver, run_context.driver = run_context.driver, None
        if obstacle is None:
            self._watchdog.stop()
            self._network.release()
            dofn_cache.fill(translated.stateless_dofns)
        with self._originals.restored():
            if request := self._take_over(self._request, obstacle):
                self._begin_forked_run(request)
        run_context.driver = driver

    def _begin_forked_run(self, request: Request) -> None:
        self._request, run_context.seed, self._pid = request, request.spec.seed, getpid()
        self._folder = folder.RunFolder(self._janitor.folders, template=self._folder)
        self._stand_guard()
        if outside.offline:
            self._network.confine()

    def _open_run(self) -> _native.Run:
        if self._run is None:
            trace_fd = self._request.trace_fd if self._request.wants_trace else None
            self._run = _native.Run(self._request.spec, trace_fd=trace_fd)
        return self._run

    def _simulation_for_connector(self) -> _native.Simulation:
        self._effects.forbid_sharing("used a stand-in")
        return self._open_run().simulation

    def _open_session(self) -> Session:
        simulation = self._open_run().simulation
        if simulation.inspects_elements:
            self._written = WrittenFiles(simulation.warnings.results)
        if not self._single_run:
            self._padding = hashes.shift_addresses()
        files = growing_files.GrowingFiles(simulation.services)
        return self._waiting.begin(Session(simulation, run_context.start_us, files.catch_up))

    def _remember_failure(self, error: BaseException) -> None:
        if self._request.wants_debugger:
            self._last_failure = error

    def _explain_blocked_call(
        self, actor: determinism.Actor, reason: str, frame: FrameType | None
    ) -> None:
        detail = describe_call(reason, frame)
        if self._request.wants_debugger and frame:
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
        self._open_run().simulation.report(verdict, self._program.name, cause, detail, *where)
        self._finish()

    def _explain_sleeps(
        self, actor: determinism.Actor, reason: str, frame: FrameType | None
    ) -> None:
        actor.tell_blocked(describe_call(reason, frame), frame)

    def _abandon(self, verdict: str, cause: str, reason: str, frame: FrameType) -> None:
        transform = run_context.bundle.transform() if run_context.bundle else self._program.name
        blame = _native.Blame(
            transform, cause, describe_call(reason, frame), *callers.line_of_call(frame)
        )
        warnings = [_native.Blame(*finding) for finding in self._network.findings(frame)]
        self._answer(Answer.OUTCOME, _native.Outcome(verdict, blame, warnings).encode())

    def _conclude(self, error: BaseException | None) -> NoReturn:
        if isinstance(error, SystemExit) and not error.code:
            error = None
        if getpid() != self._pid:
            os._exit(0 if error is None else 1)
        try:
            if self._run:
                program_end.excuse_caught_failure(self._run, error)
            if error is not None:
                self._report(error)
            if not run_context.bundle:
                self._wind_down()
            self._finish()
        except BaseException as failure:
            self._give_up(failure)

    def _report(self, error: BaseException) -> None:
        if isinstance(error, _native.InputError):
            raise error
        verdict, _, detail = program_end.judge_error(error)
        if self._waiting.session is None and verdict == "wrong":
            detail += "".join(f"\nBefore that, {it[2]}" for it in self._network.findings())
            raise _native.InputError(f"{self._program.path}: it ran no pipeline: {detail}")
        if not self._has_verdict():
            self._last_failure = error
            program_end.report_error(self._open_run(), self._program.name, error)
            if verdict == "wrong" and self._waiting.session:
                self._waiting.session.explain_profile()

    def _has_verdict(self) -> bool:
        return self._run is not None and bool(self._run.outcome().blame)

    def _wind_down(self) -> None:
        """What the interpreter would do as it exits, with a job that nobody waited for."""
        if self._waiting.session is None and not self._has_verdict():
            raise _native.InputError(f"{self._program.path}: it ran no pipeline")
        if self._waiting.session and not self._has_verdict():
            self._waiting.session.close()
        program_end.shut_down_interpreter()

    def _finish(self) -> NoReturn:
        if not run_context.bundle:
            if self._effects.wrote_files:
                program_end.flush_open_files()
            if self._written:
                self._written.hand_over()
        run = self._open_run()
        self._network.report(run.simulation)
        stalls = (f"{step} has a thread that ran in real time" for step in run_context.free_running)
        for escape in [*self._effects.escapes, *stalls]:
            run.simulation.note(f"{escape}, which the seed does not control")
        error = self._last_failure
        if self._request.wants_debugger and error and run.outcome().verdict == "wrong":
            debug(describe_error(error), None, error)
        # A job cannot be taken down from within one of its bundles.
        outcome = run.outcome() if run_context.bundle else run.finish()
        self._answer(Answer.OUTCOME, outcome.encode())

    def _give_up(self, error: BaseException) -> NoReturn:
        if isinstance(error, _native.InputError):
            self._answer(Answer.INPUT_ERROR, printable(str(error)).encode())
        self._answer(Answer.BUG, printable("".join(traceback.format_exception(error))).encode())

    def _answer(self, kind: Answer, content: bytes) -> NoReturn:
        run_context.driver = None
        flush_output()
        self._request.answer(kind, content)
        self._exit()

    def _exit(self) -> NoReturn:
        if not self._single_run:  # The janitor would, but only at the end of a long sweep.
            folder.remove(self._folder.path)
        os._exit(0)
