"""A job on a simulation, as Beam's PipelineResult. It moves only while someone waits for it."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from typing import Any

from apache_beam.runners.direct.direct_metrics import DirectMetrics
from apache_beam.runners.runner import PipelineResult, PipelineState

from lowtide._native import Job, JobEnd, Simulation
from lowtide.determinism.scheduler import scheduler
from lowtide.runner.inspection import Inspection
from lowtide.runner.program import Program
from lowtide.runner.records import FOREVER_US
from lowtide.runner.stages import PythonStages

_END_STATES = {
    "DONE": PipelineState.DONE,
    "REACHED": PipelineState.DONE,
    "DRAINED": PipelineState.DRAINED,
    "CANCELLED": PipelineState.CANCELLED,
    "FAILED": PipelineState.FAILED,
}


class JobError(RuntimeError):
    """The job failed, hung or ran out of budget. The simulation holds the same verdict."""

    def __init__(self, message: str, verdict: str = "wrong") -> None:
        super().__init__(message)
        self.verdict = verdict


class LowtideResult(PipelineResult):
    has_job = True

    def __init__(
        self,
        number: int,
        simulation: Simulation,
        program: Program,
        clock_offset_us: int,
        catch_up: Callable[[], None],
    ) -> None:
        super().__init__(PipelineState.RUNNING)
        self._number = number
        self._simulation = simulation
        self._job = Job(simulation, program.model, clock_offset_us)
        self._inspection = Inspection(program, self._job, simulation)
        self._stages = PythonStages(program, self._job, self._inspection, catch_up)
        self._error: JobError | None = None
        #: What the SDK raised, if the user's code has failed the job.
        self.raised: BaseException | None = None
        self.running = True

    def job_id(self) -> str:
        """This, `has_job` and `is_in_terminal_state` are for programs written for Dataflow."""
        return f"lowtide-job-{self._number}"

    def is_in_terminal_state(self) -> bool:
        return not self.running

    def wait_until_finish(self, duration: float | None = None) -> str:
        """Runs the job to its end, or for `duration` milliseconds of simulated time."""
        self.advance(min(int(duration * 1000), FOREVER_US) if duration else FOREVER_US)
        if self._error is not None:
            raise self._error
        return str(self.state)

    def cancel(self) -> str:
        if self.running:
            self._simulation.cancel()
            self.advance()
        return str(self.state)

    def drain(self) -> str:
        """Asks the sources to stop. `wait_until_finish` then sees the drain through."""
        if self.running:
            self._simulation.drain()
            self._state = PipelineState.DRAINING
        return str(self.state)

    def metrics(self) -> Any:
        """Those of committed bundles, each counted once. The attempted values are the same."""
        metrics = DirectMetrics()
        for updates in map(pickle.loads, self._job.metrics()):
            metrics.commit_logical(None, updates)
            metrics.commit_physical(None, updates)
        return metrics

    def advance(self, span_us: int = FOREVER_US) -> None:
        """Runs the job for at most this long. Its failure is kept for `wait_until_finish`."""
        if not self.running:
            return
        try:
            end = self._job.run(self._stages, span_us)
        except KeyboardInterrupt:
            self.running = False
            raise
        if end is not None:
            self.running = False
            self._stages.discard_all()
            scheduler.run()
            self._inspection.end_job()
            self._conclude(end)

    def explain_profile(self) -> None:
        """Notes what the runner's profile has changed in the job, for a program that then fails."""
        self._job.explain_profile()

    def excuse_failure(self, asserted: bool) -> bool:
        """As `Job::excuse_failure` in beam/model/job.h."""
        return self._job.excuse_failure(asserted)

    def _conclude(self, result: JobEnd) -> None:
        self._state = _END_STATES.get(result.state, PipelineState.UNKNOWN)
        if result.verdict == "ok":
            return
        failure = self._stages.last_failure if result.state == "FAILED" else None
        if failure is None:
            reasons = [f"{at}: {cause}: {detail}" for at, cause, detail in self._simulation.blame()]
            message = "\n".join([f"Lowtide's verdict is '{result.verdict}'", *reasons])
            self._error = JobError(message, result.verdict)
            return
        message = f"{failure.message} [while running '{failure.transform}']"
        self._error = JobError(message, result.verdict)
        self._error.__cause__ = failure.error
        self.raised = failure.raised
