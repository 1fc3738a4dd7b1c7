"""The program's own waiting: its sleeps, and its polls of a job. No loop of them runs for ever."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from apache_beam.runners.runner import PipelineResult

from lowtide.determinism import run_context
from lowtide.determinism.actors import AGES_US
from lowtide.determinism.clocks import pass_time
from lowtide.host.caught_failures import caught_failures
from lowtide.runner import JobError, Session

#: Of sleeps while no job runs. A day of one-second sleeps is within it.
_MOST_IDLE_SLEEPS = 100_000
#: Of jobs that each follow such a sleep, as in a program that runs one every hour.
_MOST_SCHEDULED_JOBS = 1_000

#: A program that asks about its job more often than this, and never waits, is in a busy loop.
_FREE_POLLS = 100
#: Each further poll takes this share of the time that the loop has taken so far.
_POLL_DIVISOR = 64
_SHORTEST_POLL_US = 1_000
_LONGEST_POLL_US = 3600 * 1_000_000


class Waiting:
    """`end()` ends the run with the verdict that it has. `give_up(verdict, cause, reason, frame)`
    ends it with a new one."""

    def __init__(
        self, end: Callable[[], NoReturn], give_up: Callable[[str, str, str, FrameType], NoReturn]
    ) -> None:
        self.session: Session | None = None
        self.end = end
        self._give_up = give_up
        self._early_us = 0
        self._idle_us = 0
        self._idle_sleeps = 0
        self._scheduled_jobs = 0
        self._slept_since_job = False
        self._polls = 0
        self._polled_us = 0

    def begin(self, session: Session) -> Session:
        self.session = session
        if self._early_us:
            session.sleep(self._early_us)
        return session

    def now_us(self) -> int:
        return self.session.now_us() if self.session else run_context.start_us + self._early_us

    def job_runs(self) -> bool:
        return self.session is not None and self.session.running

    def sleep(self, span_us: int) -> None:
        if self.session and self.session.failed and not caught_failures.pending:
            self.end()
        if not self.job_runs():
            self._count_idle_sleep(span_us)
        self.forget_polls()
        if self.session:
            self.session.sleep(span_us)
        else:
            self._early_us += span_us

    def count_job(self) -> None:
        self._scheduled_jobs += self._slept_since_job
        self._slept_since_job = False
        self.forget_polls()

    def forget_polls(self) -> None:
        self._polls = self._polled_us = 0

    def poll(self) -> None:
        """A job moves only while the program waits, so in a busy loop each poll takes time."""
        driver = run_context.driver
        if driver is None or driver is not run_context.actor_on_this_thread():
            return
        polls, polled_us = self._polls + 1, self._polled_us
        if polls > _FREE_POLLS:
            span_us = min(max(polled_us // _POLL_DIVISOR, _SHORTEST_POLL_US), _LONGEST_POLL_US)
            pass_time(driver, span_us)
            polled_us += span_us
        self._polls, self._polled_us = polls, polled_us

    def _count_idle_sleep(self, span_us: int) -> None:
        self._idle_sleeps += 1
        self._idle_us += span_us
        self._slept_since_job = True
        if span_us >= AGES_US:
            self._give_up("hang", "blocked-call", "It sleeps for ever.", sys._getframe())
        if self._idle_sleeps > _MOST_IDLE_SLEEPS:
            extent = f"has slept or polled {_MOST_IDLE_SLEEPS:,} times while no job ran"
        elif self._idle_us >= AGES_US:
            extent = "has slept for a thousand years while no job ran"
        elif self._scheduled_jobs >= _MOST_SCHEDULED_JOBS:
            extent = f"has slept and then started a job {_MOST_SCHEDULED_JOBS:,} times"
        else:
            return
        reason = f"The program {extent}. It may be an endless loop, or only a long one."
        self._give_up("inconclusive", "slow-call", reason, sys._getframe())


class PolledResult(PipelineResult):
    """A job's result, as the program holds it."""

    def __init__(self, job: Any, waiting: Waiting) -> None:
        self._job = job
        self._waiting = waiting
        self._raised = False

    @property
    def state(self) -> Any:
        self._waiting.poll()
        return self._job.state

    def is_in_terminal_state(self) -> Any:
        self._waiting.poll()
        return self._job.is_in_terminal_state()

    def metrics(self) -> Any:
        self._waiting.poll()
        return self._job.metrics()

    def wait_until_finish(self, duration: float | None = None) -> Any:
        if self._raised and duration:
            self._waiting.end()
        if self._job.running:
            self._waiting.forget_polls()
        else:
            self._waiting.poll()
        # A program that will wake may yet release a lock for which a bundle waits.
        run_context.sleepers += bool(duration)
        try:
            return self._job.wait_until_finish(duration)
        except JobError as error:
            self._raised = True
            failure = caught_failures.deliver(self._job, error)
        finally:
            run_context.sleepers -= bool(duration)
        raise failure

    def cancel(self) -> Any:
        self._waiting.poll()
        return self._job.cancel()

    def drain(self) -> Any:
        self._waiting.poll()
        return self._job.drain()

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_job"), name)
