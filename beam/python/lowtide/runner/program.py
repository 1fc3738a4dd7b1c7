"""A pipeline as the model's steps, with what the SDK needs to run each. No seed bears on it."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from apache_beam.portability.api import beam_runner_api_pb2 as api

from lowtide._native import CollectionSpec, Pipeline, Role
from lowtide.runner import windowing
from lowtide.runner.applied import Applied
from lowtide.runner.dofn_cache import Blueprints
from lowtide.runner.records import Codec
from lowtide.runner.sdk import OperationFactory

if TYPE_CHECKING:
    from lowtide._native import FusedStage, KafkaRead, PubSubRead, Record
    from lowtide.runner.topics import ElementMaker


@dataclass(frozen=True)
class SideInput:
    tag: str
    collection: str
    map_window: Any
    singleton: bool


@dataclass(frozen=True)
class TimerFamily:
    id: str
    name: str
    event_time: bool


@dataclass
class Step:
    """The fields up to `transform_id` are those of the model's Step, in beam/model/pipeline.h."""

    role: Role
    label: str
    inputs: list[str]
    #: Collections, by tag.
    outputs: dict[str, str]
    id: int = 0
    side_inputs: list[SideInput] = field(default_factory=list)
    states: list[str] = field(default_factory=list)
    timer_families: list[TimerFamily] = field(default_factory=list)
    #: A TestStream's: the elements, the watermark, and the milliseconds that pass.
    events: list[tuple[list[Record], int, int]] = field(default_factory=list)
    assertion: str = ""
    attached: bool = False
    optional: bool = False
    assigns_windows: bool = False
    topic_read: PubSubRead | KafkaRead | None = None
    #: Its transform in the descriptor, if it is an SDK operation.
    transform_id: str = ""
    #: Of its `states`, the bags and ordered lists, and the single values.
    list_states: frozenset[str] = frozenset()
    value_states: frozenset[str] = frozenset()
    pickled_dofn: bytes = b""
    #: The coder of a TestStream's elements.
    coder_id: str = ""
    element_of: ElementMaker | None = None

    @property
    def is_operation(self) -> bool:
        return self.role in (Role.PLAIN, Role.STATEFUL, Role.SPLITTABLE)

    @property
    def output(self) -> str:
        return next(iter(self.outputs.values()))


@dataclass
class Combine:
    """The steps of each way to run a CombinePerKey. The model chooses among them."""

    unlifted: list[Step]
    to_accumulators: Step
    precombine: Step
    group: Step
    merge: Step

    def steps(self) -> list[Step]:
        return [*self.unlifted, self.to_accumulators, self.precombine, self.group, self.merge]


@dataclass
class Stage:
    """One of the model's fused stages: see beam/model/fusion.h."""

    head: Step
    label: str
    #: The collection that its input records belong to, and how they were encoded.
    entry: str
    codec: Codec
    operations: list[Step]
    outputs: list[tuple[str, Codec]]


class Program:
    def __init__(
        self,
        descriptor: Any,
        transforms: list[Step | Combine],
        applied: list[Applied],
        streaming: bool,
        runner: str,
        refreshes_side_inputs: bool,
        written_topics: list[str],
    ) -> None:
        """Raises UnsupportedError."""
        self.descriptor = descriptor
        self.named_runner = runner
        self.refreshes_side_inputs = refreshes_side_inputs
        self.written_topics = written_topics
        self.factory = OperationFactory(descriptor)
        self._codecs: dict[tuple[str, bool], Codec] = {}
        self.steps = [
            step
            for each in transforms
            for step in (each.steps() if isinstance(each, Combine) else [each])
        ]
        for number, step in enumerate(self.steps):
            step.id = number
        collections = {name: self._describe(name) for name in descriptor.pcollections}
        self.model = Pipeline(collections, transforms, streaming, runner, applied)
        self.bounded = self.model.bounded
        self.blueprints = Blueprints()
        #: As each operation will unpickle it.
        self.stateless_dofns: list[bytes] = []
        for step in self.steps:
            self._draw_up(step)

    def codec(self, collection: str, keyed: bool = False) -> Codec:
        if (collection, keyed) not in self._codecs:
            self._codecs[collection, keyed] = Codec(self.factory.windowed_coder(collection), keyed)
        return self._codecs[collection, keyed]

    def stage(self, fused: FusedStage) -> Stage:
        head, label, entry, coding, operations, outputs = fused
        return Stage(
            self.steps[head],
            label,
            entry,
            self.codec(*coding),
            [self.steps[each] for each in operations],
            [(collection, self.codec(*written_as)) for collection, written_as in outputs],
        )

    def _describe(self, name: str) -> CollectionSpec:
        """Its coder is decoded now, and so shared by all the runs that are forked later."""
        collection = self.descriptor.pcollections[name]
        strategy = self.descriptor.windowing_strategies[collection.windowing_strategy_id]
        return CollectionSpec(
            collection.is_bounded != api.IsBounded.UNBOUNDED,
            windowing.describe(strategy, self.codec(name).windows.is_global),
        )

    def _draw_up(self, step: Step) -> None:
        if not step.transform_id:
            return
        with suppress(Exception):  # The bundle that needs this operation will report it.
            factory = self.factory.for_instance(None)
            operation = self.blueprints.create(factory, step.transform_id, defaultdict(list))
            if step.role is not Role.STATEFUL:
                self.stateless_dofns.append(operation.spec.serialized_fn)
