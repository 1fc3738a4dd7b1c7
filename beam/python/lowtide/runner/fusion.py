"""Fuses a program's steps into the engine's stages.

Every step that needs something of the engine heads a stage, and plain ParDos join the stage that
makes their input. Where a runner has a choice, the answer 0 gives the plain plan.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lowtide._native import Job, StageInfo, StageKind, transform_key
from lowtide.runner import windowing
from lowtide.runner.program import Combine, Program, Role, Step
from lowtide.runner.records import Codec

if TYPE_CHECKING:
    from lowtide._native import Outlet

#: From a site, a transform's key and a number of options, to one of them.
Chooser = Callable[[str, int, int], int]

_OPERATIONS = (Role.PLAIN, Role.STATEFUL, Role.SPLITTABLE)
_KINDS = {
    Role.SCRIPT: StageKind.SPLITTABLE,
    Role.SPLITTABLE: StageKind.SPLITTABLE,
    Role.STATEFUL: StageKind.STATEFUL,
}


@dataclass
class Stage:
    """A GroupByKey heads two stages: the engine's grouping, and the one that reads its panes."""

    id: int
    head: Step
    inputs: list[Outlet]
    #: How its input records were encoded.
    codec: Codec
    side_inputs: list[Outlet] = field(default_factory=list)
    grouping: bool = False
    spread: bool = False
    #: The SDK's operations, each after the one that feeds it.
    operations: list[Step] = field(default_factory=list)
    outputs: list[tuple[str, Codec]] = field(default_factory=list)

    @property
    def entry(self) -> str:
        """The collection that its input records belong to."""
        return self.head.inputs[0] if self.head.role in _OPERATIONS else self.head.output

    @property
    def label(self) -> str:
        if self.head.role in _KINDS:
            return self.head.label
        assertions = [step.assertion for step in self.operations if step.assertion]
        if assertions:
            return assertions[0]
        return self.operations[0].label if self.operations else self.head.label


def fuse(program: Program, choose: Chooser, precombine: bool) -> list[Stage]:
    fuser = _Fuser(program, choose)
    for step in program.steps:
        if not isinstance(step, Combine):
            parts = [step]
        elif precombine and step.may_precombine:
            parts = step.ways[-1]
        else:
            parts = step.ways[
                choose("combiner-lifting", transform_key(step.ways[0][0].label), len(step.ways))
            ]
        for part in parts:
            fuser.add(part)
    return fuser.stages


class _Fuser:
    def __init__(self, program: Program, choose: Chooser) -> None:
        self.stages: list[Stage] = []
        self._program = program
        self._choose = choose
        self._makers: dict[str, Stage] = {}

    def add(self, step: Step) -> None:
        if self._joins_its_input(step):
            stage = self._makers[step.inputs[0]]
        elif step.role is Role.GROUP:
            grouping = self._open(step)
            grouping.grouping = True
            stage = Stage(len(self.stages), step, [(grouping.id, 0)], grouping.codec)
            self.stages.append(stage)
        else:
            stage = self._open(step)
        if step.role in _OPERATIONS:
            stage.operations.append(step)
        self._makers.update(dict.fromkeys(step.outputs.values(), stage))

    def _joins_its_input(self, step: Step) -> bool:
        if step.role is not Role.PLAIN or step.side_inputs:
            return False
        return step.attached or not self._choose("fusion-break", transform_key(step.label), 2)

    def _open(self, step: Step) -> Stage:
        # The inputs of a Flatten are all written with the coder of its output.
        coded_as = step.inputs[0] if step.inputs and step.role is not Role.FLATTEN else step.output
        codec = self._program.codec(coded_as, keyed=step.role in (Role.GROUP, Role.STATEFUL))
        stage = Stage(
            len(self.stages), step, [self._tap(each, codec) for each in step.inputs], codec
        )
        stage.side_inputs = [
            self._tap(side.collection, self._program.codec(side.collection))
            for side in step.side_inputs
        ]
        if step.role in (Role.RESHUFFLE, Role.SPLITTABLE):
            stage.spread = not step.optional or bool(
                self._choose("spread-create", transform_key(step.label), 2)
            )
        self.stages.append(stage)
        return stage

    def _tap(self, collection: str, codec: Codec) -> Outlet:
        maker = self._makers[collection]
        maker.outputs.append((collection, codec))
        return maker.id, len(maker.outputs) - 1


def add_to_job(job: Job, program: Program, stage: Stage) -> None:
    head, info = stage.head, _describe(program, stage)
    if stage.grouping:
        assert head.strategy is not None
        custom_merge = windowing.merges_in_python(program.strategy(head.inputs[0]))
        job.add_grouping(info, stage.inputs[0], head.strategy, custom_merge)
        return
    side_inputs = [
        (outlet, not program.codec(side.collection).windows.is_global, side.triggered)
        for outlet, side in zip(stage.side_inputs, head.side_inputs, strict=True)
    ]
    job.add_stage(info, stage.inputs, side_inputs, stage.spread)


def _describe(program: Program, stage: Stage) -> StageInfo:
    head = stage.head
    steps = stage.operations if head.role is Role.GROUP else [head, *stage.operations]
    members = list(dict.fromkeys(step.label for step in steps))
    made = next(iter(head.outputs.values()), None) or head.inputs[0]
    info = StageInfo(
        label=stage.label,
        members=members if members != [stage.label] else [],
        kind=StageKind.GROUPING if stage.grouping else _KINDS.get(head.role, StageKind.STATELESS),
        bounded=program.is_bounded(made),
        global_window=program.codec(made).windows.is_global,
        assertion=any(step.assertion for step in stage.operations),
        scripted=head.role is Role.SCRIPT,
    )
    info.choice_key = transform_key(members[0] if members else stage.label)
    return info
