"""One stage's DoFns on one worker: a tree of the SDK's operations between the engine's records."""

from __future__ import annotations

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from apache_beam.transforms.window import GlobalWindows

from lowtide._native import Activity
from lowtide.runner import sdk, splittable
from lowtide.runner.attempt import Attempt
from lowtide.runner.fusion import Stage
from lowtide.runner.program import Program, Role
from lowtide.runner.records import GLOBAL_WINDOW_END, Codec
from lowtide.runner.script import Script
from lowtide.runner.state import StateHandler
from lowtide.runner.timers import Timers

if TYPE_CHECKING:
    from lowtide._native import Bundle, Record

#: The keys of what a bundle publishes.
METRICS, ASSERTION_RAN = b"metrics", b"assertion-ran"


class Instance:
    def __init__(self, program: Program, stage: Stage, attempt: Attempt) -> None:
        self._program = program
        self._stage = stage
        self._state = StateHandler(program, stage, attempt.bundle)
        self._factory = program.factory.for_instance(self._state)
        self._outputs: list[list[Record]] = [[] for _ in stage.outputs]
        #: The entry, then one for each of the stage's steps.
        self._operations: list[Any] = []
        #: Those that have been set up and not yet torn down.
        self._live: list[Any] = []
        self._timers: Timers | None = None
        self._script: Script | None = None
        #: For each step, how much it had taken and emitted when it last slept in this bundle.
        self._counts_at_sleep: dict[str, tuple[int, int]] = {}

    def process(self, attempt: Attempt) -> None:
        bundle = attempt.bundle
        attempt.use_sampler(self._factory.state_sampler)
        self._state.begin(bundle)
        self._counts_at_sleep.clear()
        if self._operations:
            self._factory.counter_factory.reset()
            for operation in self._operations:
                operation.reset()
        else:
            self._set_up()
        context = sdk.new_execution_context()
        for operation in reversed(self._operations):
            operation.execution_context = context
            operation.start()
        self._feed(attempt)
        for operation in self._operations:
            operation.finish()
        for _, residual in context.delayed_applications:
            assert attempt.splitter is not None
            attempt.splitter.defer(residual)
        self._hand_over(bundle)

    def observe_sleep(self, attempt: Attempt) -> None:
        """Tells what the step that is about to sleep has done since it last slept."""
        label = sdk.running_step(self._factory.state_sampler)
        steps = list(zip(self._stage.operations, self._operations[1:], strict=False))
        for step, operation in steps:
            if step.label != label:
                continue
            makers = [each for other, each in steps if step.inputs[0] in other.outputs.values()]
            taken = sdk.count_output(makers[0] if makers else self._operations[0])
            if step is self._stage.head:
                taken += self._timers.fired if self._timers else 0
                taken += attempt.splitter.claims if attempt.splitter else 0
            emitted = sdk.count_output(operation)
            before = self._counts_at_sleep.get(step.label)
            if before[0] != taken if before else self._counts_at_sleep:
                attempt.bundle.observe(Activity.TOOK_ELEMENT)
            elif before and before[1] != emitted:
                attempt.bundle.observe(Activity.EMITTED)
            self._counts_at_sleep[step.label] = taken, emitted
            return

    def needs_finalization(self) -> bool:
        return any(operation.needs_finalization() for operation in self._live)

    def finalize(self) -> None:
        for operation in self._live:
            operation.finalize_bundle()

    def tear_down(self) -> None:
        while self._live:
            self._live.pop().teardown()

    def _set_up(self) -> None:
        stage, factory = self._stage, self._factory
        consumers: dict[str, list[Any]] = defaultdict(list)
        for (collection, codec), records in zip(stage.outputs, self._outputs, strict=True):
            consumers[collection].append(sdk.ExitOperation(factory, _collector(codec, records)))
        operations: list[Any] = []
        for step in reversed(stage.operations):
            by_tag = {tag: consumers[collection] for tag, collection in step.outputs.items()}
            operations.append(self._program.blueprints.create(factory, step.transform_id, by_tag))
            consumers[step.inputs[0]].insert(0, operations[-1])
        coder = factory.get_windowed_coder(stage.entry)
        operations.append(sdk.entry_operation(factory, stage.label, coder, consumers[stage.entry]))
        for operation in operations:
            operation.setup()
            self._live.append(operation)
        self._operations = operations[::-1]
        if stage.head.role is Role.STATEFUL:
            self._timers = Timers(stage, self._operations[1])
        if stage.head.role is Role.SCRIPT:
            (tag,) = stage.head.outputs
            payload = stage.head.script
            self._script = Script(payload, tag, self._program.factory.coder(payload.coder_id))

    def _feed(self, attempt: Attempt) -> None:
        process = self._operations[0].process
        for value in self._inputs(attempt):
            process(value)
        # What runs from here on is outside the restriction.
        if attempt.splitter is not None:
            attempt.splitter.finished()
        if self._timers is not None:
            self._timers.fire_due(attempt)

    def _inputs(self, attempt: Attempt) -> Iterable[Any]:
        bundle, head, codec = attempt.bundle, self._stage.head, self._stage.codec
        if self._script is not None:
            return self._script.play(bundle)
        match head.role:
            case Role.IMPULSE:
                return [GlobalWindows.windowed_value(b"")]
            case Role.FLATTEN if not head.inputs:
                return []
            case Role.GROUP:
                return map(codec.decode_group, bundle.records())
            case Role.STATEFUL:
                return map(codec.decode, self._unexpired(bundle))
            case Role.SPLITTABLE:
                return self._restriction(attempt)
        return map(codec.decode, bundle.records())

    def _unexpired(self, bundle: Bundle) -> list[Record]:
        """The state of an expired window is gone, so a stateful DoFn must not see its elements."""
        records, watermark = bundle.records(), bundle.input_watermark()
        lateness_ms = self._program.strategy(self._stage.entry).allowed_lateness
        kept = [
            record
            for record in records
            if watermark <= min(record[3][1] + lateness_ms, GLOBAL_WINDOW_END)
        ]
        if len(kept) < len(records):
            bundle.drop_expired(len(records) - len(kept))
        return kept

    def _restriction(self, attempt: Attempt) -> list[Any]:
        bundle, stage = attempt.bundle, self._stage
        (record,) = bundle.records()
        sized = stage.codec.decode(record)
        if bundle.must_truncate():
            sized = splittable.truncated(stage.head.pickled_dofn, sized)
        bounded = all(map(self._program.is_bounded, stage.head.outputs.values()))
        attempt.splitter = splittable.Splitter(bundle, self._operations[1], stage.codec, bounded)
        return [] if sized is None else [sized]

    def _hand_over(self, bundle: Bundle) -> None:
        for output, records in enumerate(self._outputs):
            bundle.emit(output, records)
            records.clear()
        for step, operation in zip(self._stage.operations, self._operations[1:], strict=True):
            if updates := sdk.take_metrics(operation):
                bundle.publish(METRICS, pickle.dumps(updates))
            if step.assertion and sdk.count_output(operation):
                bundle.publish(ASSERTION_RAN, step.assertion.encode())


def _collector(codec: Codec, records: list[Record]) -> Callable[[Any], None]:
    """Encodes at once, for a DoFn may change an element after it has yielded it."""
    return lambda value: records.extend(codec.encode(value))
