"""All that watches the user's code for warnings, and for the comparison with the plain run."""

from __future__ import annotations

import sys
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from lowtide.determinism import run_context
from lowtide.runner import sdk
from lowtide.runner.branches import Branches
from lowtide.runner.failures import Failure
from lowtide.runner.mutations import Mutations, Watch
from lowtide.runner.program import Program, Stage, Step
from lowtide.runner.taps import Tap, Taps

if TYPE_CHECKING:
    from lowtide._native import Bundle, Job, Sighting, Simulation

#: A watch costs every element a few calls, so only some runs watch large collections for mutation.
_THOROUGH_ONE_IN = 8


def numpy_draws() -> object:
    """Changes with each draw from numpy's global generator, which no hook can see."""
    if module := sys.modules.get("numpy.random"):
        _, key, position, *_ = module.get_state()
        return key[0], position
    return None


class Inspection:
    """Of one job."""

    def __init__(self, program: Program, job: Job, simulation: Simulation) -> None:
        self._program = program
        self._warnings = simulation.warnings
        self.taps = Taps(program, job, simulation)
        self.branches = Branches() if simulation.keeps_sights else None
        self.mutations = Mutations(self._warnings) if simulation.inspects_elements else None
        is_thorough = run_context.seed % _THOROUGH_ONE_IN == 0
        self.guarded = self.taps.collections.keys() if is_thorough else self.taps.small
        run_context.varying = {} if simulation.inspects_elements else None
        self._numpy_draws = self.mutations and numpy_draws()

    def stage_ran(self, stage: Stage) -> None:
        if run_context.varying is not None and (draws := numpy_draws()) != self._numpy_draws:
            self._numpy_draws = draws
            for step in stage.operations:
                run_context.varying.setdefault(step.label, "its stage draws from numpy.random")

    def bundle_failed(self, failure: Failure) -> None:
        if failure.line:
            self._warnings.raised_at(failure.transform, failure.file, failure.line)

    def callback_failed(self, callback: str, failure: Failure) -> None:
        detail = f"its {callback} raised an error, which a runner ignores:\n{failure.message}"
        self._warnings.warn(failure.transform, "callback-error", detail, failure.file, failure.line)

    def end_job(self) -> None:
        for label, reason in (run_context.varying or {}).items():
            self._warnings.results.excuse(label, reason)
        for step in self._program.steps if run_context.seed_was_read else ():
            self._warnings.results.excuse(step.label, "the test reads the run's seed")


class InstanceInspection:
    """Puts operations of its own beside those of one instance."""

    def __init__(self, inspection: Inspection, factory: Any) -> None:
        self._taps = inspection.taps
        self._mutations = inspection.mutations
        self._guarded = inspection.guarded
        self._factory = factory
        self._seen: list[Sighting] = []
        self._watches: defaultdict[int, list[Watch]] = defaultdict(list)

    def consumers_of_output(self, step: Step, collection: str, consumers: list[Any]) -> list[Any]:
        before = self._taps.of(collection, self._seen)
        after: list[Tap] = []
        if self._mutations and step.is_operation and collection in self._guarded:
            self._watches[step.id].append(watch := self._mutations.watch(step.label, "emitted"))
            before, after = [watch.check, *before], [watch.hold]
        return self._around(before, consumers, after)

    def as_consumer(self, step: Step, operation: Any) -> list[Any]:
        if not self._mutations or step.inputs[0] not in self._guarded:
            return [operation]
        self._watches[step.id].append(watch := self._mutations.watch(step.label, "received"))
        return self._around([watch.hold], [operation], [watch.check])

    def step_finished(self, step: Step) -> None:
        """Before the steps after it finish, for they may change what they have kept."""
        for watch in self._watches.get(step.id, ()):
            watch.release()

    def hand_over(self, bundle: Bundle) -> None:
        self._taps.hand_over(self._seen, bundle)

    def _around(self, before: list[Tap], middle: list[Any], after: list[Tap]) -> list[Any]:
        def operations(taps: list[Tap]) -> list[Any]:
            return [sdk.ExitOperation(self._factory, tap) for tap in taps]

        return [*operations(before), *middle, *operations(after)]
