"""A pipeline reduced to the steps that the runner knows. Nothing in it depends on a seed."""

from __future__ import annotations

import enum
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from apache_beam.portability.api import beam_runner_api_pb2 as api

from lowtide._native import WindowingStrategy
from lowtide.runner.dofn_cache import Blueprints
from lowtide.runner.records import Codec
from lowtide.runner.sdk import OperationFactory


class Role(enum.Enum):
    """What a step needs of the engine. The last three are SDK operations."""

    IMPULSE = enum.auto()
    SCRIPT = enum.auto()
    FLATTEN = enum.auto()
    RESHUFFLE = enum.auto()
    GROUP = enum.auto()
    PLAIN = enum.auto()
    STATEFUL = enum.auto()
    SPLITTABLE = enum.auto()


@dataclass(frozen=True)
class SideInput:
    tag: str
    collection: str
    map_window: Any
    triggered: bool
    singleton: bool


@dataclass
class Step:
    role: Role
    label: str
    inputs: list[str]
    #: Collections, by tag.
    outputs: dict[str, str]
    #: Its transform in the descriptor, if it is an SDK operation.
    transform_id: str = ""
    side_inputs: list[SideInput] = field(default_factory=list)
    #: For each timer family, whether it is in event time.
    timer_families: dict[str, bool] = field(default_factory=dict)
    #: The label of the `assert_that` whose matcher this is.
    assertion: str = ""
    #: Whether the runner added it, so that it stays with the step before it.
    attached: bool = False
    #: Whether a reshuffle is only there to let a runner deal out the elements of a Create.
    optional: bool = False
    pickled_dofn: bytes = b""
    #: A TestStream's payload.
    script: Any = None
    strategy: WindowingStrategy | None = None

    @property
    def output(self) -> str:
        return next(iter(self.outputs.values()))


@dataclass
class Combine:
    """A CombinePerKey: several ways to the same output. The first is not lifted."""

    ways: list[list[Step]]
    #: Whether the last way combines each bundle before the shuffle.
    may_precombine: bool


class Program:
    def __init__(self, descriptor: Any, steps: list[Step | Combine], streaming: bool) -> None:
        self.descriptor = descriptor
        #: Each comes after all that it reads from.
        self.steps = steps
        self.factory = OperationFactory(descriptor)
        self.bounded = all(self.is_bounded(each) for each in descriptor.pcollections)
        self.streaming = streaming or not self.bounded
        self._codecs: dict[tuple[str, bool], Codec] = {}
        self.blueprints = Blueprints()
        #: As each operation will unpickle it.
        self.stateless_dofns: list[bytes] = []
        for each in steps:
            for way in each.ways if isinstance(each, Combine) else [[each]]:
                for step in way:
                    self._draw_up(step)

    def _draw_up(self, step: Step) -> None:
        if not step.transform_id:
            return
        with suppress(Exception):  # The bundle that needs this operation will report it.
            factory = self.factory.for_instance(None)
            operation = self.blueprints.create(factory, step.transform_id, defaultdict(list))
            if step.role is not Role.STATEFUL:
                self.stateless_dofns.append(operation.spec.serialized_fn)

    def codec(self, collection: str, keyed: bool = False) -> Codec:
        if (collection, keyed) not in self._codecs:
            self._codecs[collection, keyed] = Codec(self.factory.windowed_coder(collection), keyed)
        return self._codecs[collection, keyed]

    def is_bounded(self, collection: str) -> bool:
        return is_bounded(self.descriptor, collection)

    def strategy(self, collection: str) -> Any:
        return strategy_of(self.descriptor, collection)


def is_bounded(descriptor: Any, collection: str) -> bool:
    return bool(descriptor.pcollections[collection].is_bounded != api.IsBounded.UNBOUNDED)


def strategy_of(descriptor: Any, collection: str) -> Any:
    return descriptor.windowing_strategies[
        descriptor.pcollections[collection].windowing_strategy_id
    ]
