"""Sets up the process of one run, runs its program there, and gives it its pipelines' jobs."""

from __future__ import annotations

import atexit
import faulthandler
import os
import random
from collections.abc import Callable
from os import getpid  # A test may replace `os.getpid`.
from typing import Any, NoReturn

from lowtide import _native, determinism, pipeline_runner
from lowtide.connectors import outside, refusals
from lowtide.determinism import hashes, run_context, thread_locals
from lowtide.determinism.scheduler import scheduler
from lowtide.host import file_times, folder, growing_files
from lowtide.host.caught_failures import caught_failures, raises_from_run
from lowtide.host.conclusion import Conclusion, flush_output
from lowtide.host.effects import Effects
from lowtide.host.janitor import Janitor
from lowtide.host.mocks import Originals
from lowtide.host.program import Program
from lowtide.host.request import Request
from lowtide.host.waiting import PolledResult
from lowtide.host.watchdog import BlockedSites, Watchdog
from lowtide.host.written_files import WrittenFiles
from lowtide.runner import Session, dofn_cache, translate

# Given the first request and what forbids forking, if anything does. Returns, in each process that
# it forks, the request to carry on with.
TakeOver = Callable[[Request, "str | None"], "Request | None"]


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
        self._janitor = janitor
        self._single_run = single_run
        self._blocked_sites = blocked_sites
        self._take_over = take_over
        self._end = Conclusion(program, request, janitor.folders, single_run)

    def run(self) -> NoReturn:
        try:
            self._set_up()
            self._program.execute(self._end.conclude)
        except BaseException as error:
            self._end.give_up(error)

    def _set_up(self) -> None:
        spec = self._end.request.spec
        run_context.reset(spec.seed, spec.start_us, spec.data_seed)
        folder.adapt_standard_library()
        file_times.install()
        atexit._clear()
        os.register_at_fork(after_in_child=self._leave_simulation)
        self._stand_guard()
        growing_files.create(spec.feed_names)
        self._end.effects = Effects()
        pipeline_runner.set_host(self._run_pipeline)
        _native.on_pause(self._pause)
        refusals.end_run = self._end.refuse
        self._end.network.watch(True)
        outside.on_offline.append(self._confine)
        run_context.on_early_draw = lambda: self._end.effects.forbid_sharing("drew on the seed")
        run_context.on_failure = self._end.remember_failure
        run_context.on_blocked = self._end.explain_blocked_call
        run_context.on_restless = self._end.explain_sleeps
        run_context.job_runs = self._end.waiting.job_runs
        driver = run_context.driver = determinism.Actor(
            self._end.waiting.now_us,
            lambda span_us: scheduler.sleep(driver, span_us, self._end.waiting.sleep),
            lambda: self._program.name,
            "main",
        )
        hashes.cover_futures_and_threads()
        thread_locals.install()
        caught_failures.watch_unittest()
        determinism.switch(True)
        outside.refuse, outside.fed_objects = self._end.conclude, spec.fed_objects
        outside.begin_run(self._simulation_for_connector, spec.offline, spec.allowed_hosts)
        self._originals = Originals()

    def _stand_guard(self) -> None:
        self._end.request.redirect_output()
        faulthandler.enable(self._end.request.answer_fd, all_threads=False)
        self._watchdog = Watchdog(
            self._blocked_sites, self._end.abandon, self._end.request.trace_fd, self._end.exit
        )

    def _confine(self) -> None:
        with self._end.effects.as_the_hosts():
            self._end.network.confine()

    def _leave_simulation(self) -> None:
        """A process that the program forks must not run a copy of the simulation."""
        if run_context.driver:
            run_context.driver = run_context.bundle = None
            random.seed()
            self._janitor.release()

    def _run_pipeline(self, pipeline: Any, options: Any) -> Any:
        if run_context.bundle or getpid() != self._end.pid:
            self._end.conclude(
                _native.UnsupportedError("a pipeline in a DoFn or in a forked process")
            )
        if self._end.run:
            caught_failures.excuse_pending(self._end.run)
        if self._end.has_verdict():
            self._end.conclude(
                None
            )  # The verdict stands, and the program might try again for ever.
        try:
            translated = translate(pipeline, options)
            if self._end.waiting.session is None:
                self._fork_if_sound(translated)
            session = self._end.waiting.session or self._open_session()
            for sink in outside.expected_sinks:
                outside.services().add_sink(sink)
            outside.simulation()  # It reads the feeds that a test has given.
            self._end.waiting.count_job()
            job = session.run(translated)
        except (_native.UnsupportedError, _native.InputError) as error:
            self._end.conclude(error)
        result = PolledResult(job, self._end.waiting)
        if job.raised and raises_from_run(translated):
            result.wait_until_finish()
        return result

    def _fork_if_sound(self, translated: Any) -> None:
        with self._originals.restored():
            obstacle = self._end.effects.obstacle_to_sharing()
        run_context.on_early_draw = None
        if self._take_over is None:
            return
        driver, run_context.driver = run_context.driver, None
        if obstacle is None:
            self._watchdog.stop()
            self._end.network.release()
            dofn_cache.fill(translated.stateless_dofns)
        with self._originals.restored():
            if request := self._take_over(self._end.request, obstacle):
                self._begin_forked_run(request)
        run_context.driver = driver

    def _begin_forked_run(self, request: Request) -> None:
        self._end.request, self._end.pid = request, getpid()
        run_context.seed = request.spec.seed
        self._end.folder = folder.RunFolder(self._janitor.folders, template=self._end.folder)
        self._stand_guard()
        if outside.offline:
            self._end.network.confine()
        if request.spec.pause_step is not None:
            self._end.effects.take_stock()

    def _pause(self) -> _native.RunSpec:
        """Makes this process a checkpoint. Returns in each run that is forked from it."""
        driver, run_context.driver = run_context.driver, None
        with self._originals.restored():
            if not self._end.effects.allows_pause():
                self._end.exit()
            self._watchdog.stop()
            self._end.network.release()
            flush_output()
            self._begin_forked_run(self._end.request.serve_paused() or self._end.exit())
        run_context.driver = driver
        return self._end.request.spec

    def _simulation_for_connector(self) -> _native.Simulation:
        self._end.effects.forbid_sharing("used a stand-in")
        return self._end.open_run().simulation

    def _open_session(self) -> Session:
        simulation = self._end.open_run().simulation
        if simulation.inspects_elements:
            self._end.written = WrittenFiles(simulation.warnings.results)
        if not self._single_run:
            self._padding = hashes.shift_addresses()
        files = growing_files.GrowingFiles(simulation.services)
        return self._end.waiting.begin(Session(simulation, run_context.start_us, files.catch_up))
