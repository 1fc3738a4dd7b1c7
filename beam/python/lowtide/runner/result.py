"""A job on a simulation, as Beam's PipelineResult. It moves only while someone waits for it."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from typing import Any

from apache_beam.runners.direct.direct_metrics import DirectMetrics
from apache_beam.runners.runner import PipelineResult, PipelineState

from lowtide._native import Job, JobResult, Simulation
from lowtide.runner import fusion
from lowtide.runner.instance import ASSERTION_RAN, METRICS
from lowtide.runner.program import Program, Role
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
    def __init__(
        self, simulation: Simulation, program: Program, clock_offset_us: Callable[[], int]
    ) -> None:
        super().__init__(PipelineState.RUNNING)
        stages = fusion.fuse(program, simulation.choose, simulation.precombines())
        if any(stage.head.role is Role.SCRIPT for stage in stages):
            clock_offset_us = int  # The script sets the clock, and so the offset is 0.
        self._simulation = simulation
        self._stages = PythonStages(program, stages, clock_offset_us)
        self._assertions = [
            step.assertion for stage in stages for step in stage.operations if step.assertion
        ]
        self._published: list[tuple[bytes, bytes]] = []
        self._error: JobError | None = None
        self._job: Job | None = Job(simulation)
        for stage in stages:
            fusion.add_to_job(self._job, program, stage)
        self._job.start(program.streaming)

    @property
    def running(self) -> bool:
        return self._job is not None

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
        for key, value in self._simulation.published() if self.running else self._published:
            if key == METRICS:
                updates = pickle.loads(value)
                metrics.commit_logical(None, updates)
                metrics.commit_physical(None, updates)
        return metrics

    def advance(self, span_us: int = FOREVER_US) -> None:
        """Runs the job for at most this long. Its failure is kept for `wait_until_finish`."""
        job = self._job
        if job is None:
            return
        try:
            result = job.run(self._stages, span_us)
        except KeyboardInterrupt:
            self._job = None
            raise
        if result is not None:
            self._job = None
            self._stages.discard_all()
            self._conclude(result)

    def _conclude(self, result: JobResult) -> None:
        self._published = self._simulation.published()
        self._state = _END_STATES.get(result.state, PipelineState.UNKNOWN)
        if result.verdict == "ok":
            self._report_unchecked_assertions(result.state)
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

    def _report_unchecked_assertions(self, state: str) -> None:
        ran = {value.decode() for key, value in self._published if key == ASSERTION_RAN}
        for label in self._assertions:
            if label not in ran:
                detail = f"The job ended {state} and this assertion had not run."
                self._simulation.report("inconclusive", label, "assertion-never-ran", detail)
