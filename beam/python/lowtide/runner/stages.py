"""Answers the model's calls for one job. Each instance belongs to one simulated worker."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lowtide import determinism
from lowtide.runner import failures, windowing
from lowtide.runner.attempt import Attempt, resume_postponed
from lowtide.runner.failures import Failure
from lowtide.runner.inspection import Inspection
from lowtide.runner.instance import Instance
from lowtide.runner.program import Program, Stage

if TYPE_CHECKING:
    from lowtide._native import Bundle, Job, Sleep, Window


@dataclass
class _Slot:
    stage: Stage
    instance: Instance
    #: The one in progress, or else the last.
    attempt: Attempt
    asleep: bool = False


class PythonStages:
    def __init__(
        self, program: Program, job: Job, inspection: Inspection, catch_up: Callable[[], None]
    ) -> None:
        self._catch_up = catch_up
        self._inspection = inspection
        self.last_failure: Failure | None = None
        self._program = program
        self._stage = functools.cache(lambda stage_id: program.stage(job.stage(stage_id)))
        self._slots: dict[int, _Slot] = {}

    def process(self, instance: int, stage_id: int, bundle: Bundle, /) -> Sleep | Failure | None:
        self._catch_up()
        stage = self._stage(stage_id)
        earlier = self._slots[instance].attempt if instance in self._slots else None
        attempt = Attempt(bundle, stage_id, stage.label, earlier)
        if instance not in self._slots:
            self._slots[instance] = _Slot(
                stage, Instance(self._program, stage, attempt, self._inspection), attempt
            )
        slot = self._slots[instance]
        slot.attempt = attempt
        return self._run(slot, lambda: attempt.start(lambda: slot.instance.process(attempt)))

    def resume(self, instance: int, /) -> Sleep | Failure | None:
        self._catch_up()
        slot = self._slots[instance]
        return self._run(slot, slot.attempt.resume)

    def finalize(self, instance: int, /) -> None:
        slot = self._slots[instance]
        if slot.instance.needs_finalization():
            self._call_back(slot, "bundle finalizer", slot.instance.finalize)

    def close(self, instance: int, /) -> None:
        slot = self._slots.get(instance)
        if slot is not None and not slot.asleep:
            self._call_back(slot, "teardown", slot.instance.tear_down)

    def discard(self, instance: int, /) -> None:
        slot = self._slots.pop(instance, None)
        if slot is not None and slot.asleep:
            slot.attempt.abandon()

    def discard_all(self) -> None:
        for instance in list(self._slots):
            self.discard(instance)
        resume_postponed()

    def map_window(self, stage_id: int, side_index: int, window: Window, /) -> Window | Failure:
        stage = self._stage(stage_id)
        side = stage.head.side_inputs[side_index]
        try:
            mapped = side.map_window(stage.codec.windows.decode(window))
            return self._program.codec(side.collection).windows.encode(mapped)
        except Exception as error:
            return self._failed(stage, error)

    def merge_windows(
        self, stage_id: int, windows: list[Window], /
    ) -> list[tuple[list[Window], Window]] | Failure:
        stage = self._stage(stage_id)
        try:
            window_fn = self._program.factory.windowing(stage.head.inputs[0]).windowfn
            return windowing.merge_windows(window_fn, stage.codec.windows, windows)
        except Exception as error:
            return self._failed(stage, error)

    def _call_back(self, slot: _Slot, name: str, callback: Callable[[], None]) -> None:
        slot.attempt.afterwards(callback)
        while slot.attempt.ignored:
            step, error = slot.attempt.ignored.pop(0)
            self._inspection.callback_failed(name, failures.describe(error, step, frozenset()))

    def _run(self, slot: _Slot, work: Callable[[], int | None]) -> Sleep | Failure | None:
        if self._inspection.branches is None:
            return self._answer(slot, work())
        with self._inspection.branches.traced(slot.attempt.bundle):
            sleep_us = work()
        return self._answer(slot, sleep_us)

    def _answer(self, slot: _Slot, sleep_us: int | None) -> Sleep | Failure | None:
        slot.asleep = sleep_us is not None
        attempt = slot.attempt
        self._inspection.stage_ran(slot.stage)
        resume_postponed()
        if sleep_us is not None:
            return slot.instance.describe_sleep(attempt, sleep_us)
        if attempt.error is None:
            return None
        failure = self._failed(slot.stage, attempt.error)
        attempt.afterwards(slot.instance.tear_down)
        return failure

    def _failed(self, stage: Stage, error: BaseException) -> Failure:
        matchers = frozenset(step.label for step in stage.operations if step.assertion)
        failure = failures.describe(error, stage.label, matchers)
        if isinstance(failure.error, KeyboardInterrupt):
            raise failure.error
        determinism.failed(failure.error)
        self._inspection.bundle_failed(failure)
        self.last_failure = failure
        return failure
