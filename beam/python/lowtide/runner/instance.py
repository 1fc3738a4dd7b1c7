"""One stage's DoFns on one worker: a tree of the SDK's operations between the engine's records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from apache_beam.transforms.window import GlobalWindows

from lowtide._native import Role, message_of
from lowtide.runner import sdk, splittable, test_stream, timers
from lowtide.runner.attempt import Attempt
from lowtide.runner.buffers import Buffers
from lowtide.runner.inspection import Inspection, InstanceInspection
from lowtide.runner.loop_probe import LoopProbe
from lowtide.runner.program import Program, Stage, Step
from lowtide.runner.records import Codec, timestamp_of
from lowtide.runner.state import StateHandler

if TYPE_CHECKING:
    from lowtide._native import Bundle, Record, Sleep


class Instance:
    def __init__(
        self, program: Program, stage: Stage, attempt: Attempt, inspection: Inspection
    ) -> None:
        self._program = program
        self._stage = stage
        self._state = StateHandler(program, stage, attempt.bundle)
        self._factory = program.factory.for_instance(self._state)
        self._inspection = InstanceInspection(inspection, self._factory)
        self._outputs: list[list[Record]] = [[] for _ in stage.outputs]
        #: The entry, then one for each of the stage's steps.
        self._operations: list[Any] = []
        #: Those that have been set up and not yet torn down.
        self._live: list[Any] = []
        self._probe: LoopProbe | None = None

    def process(self, attempt: Attempt) -> None:
        bundle = attempt.bundle
        attempt.use_sampler(self._factory.state_sampler)
        self._state.begin(bundle)
        if self._operations:
            self._factory.counter_factory.reset()
            for operation in self._operations:
                operation.reset()
        else:
            self._set_up(bundle)
        if self._stage.head.role is Role.STATEFUL and bundle.input_has_ended():
            self._probe = self._probe or LoopProbe(sdk.dofn_of(self._operations[1]), self._state)
            self._probe.before_bundle()
        context = sdk.new_execution_context()
        for operation in reversed(self._operations):
            operation.execution_context = context
            operation.start()
        self._feed(attempt)
        self._operations[0].finish()
        for step, operation in zip(self._stage.operations, self._operations[1:], strict=True):
            operation.finish()
            self._inspection.step_finished(step)
        for _, residual in context.delayed_applications:
            assert attempt.splitter is not None
            attempt.splitter.defer(residual)
        self._hand_over(bundle)
        self._inspection.hand_over(bundle)
        if attempt.buffers is not None:
            attempt.buffers.hand_over(bundle)
        if self._probe:
            self._probe.after_bundle(bundle)

    def describe_sleep(self, attempt: Attempt, span_us: int) -> Sleep:
        """A step has moved on to another element once the step that feeds it has emitted again."""
        label = sdk.running_step(self._factory.state_sampler)
        steps = list(zip(self._stage.operations, self._operations[1:], strict=False))
        for step, operation in steps:
            if step.label != label:
                continue
            makers = [each for other, each in steps if step.inputs[0] in other.outputs.values()]
            taken = sdk.count_output(makers[0] if makers else self._operations[0])
            if step is self._stage.head and attempt.splitter is not None:
                taken += attempt.splitter.claims
            return span_us, step.id, taken, sdk.count_output(operation)
        return span_us, self._stage.head.id, 0, 0

    def needs_finalization(self) -> bool:
        return any(operation.needs_finalization() for operation in self._live)

    def finalize(self) -> None:
        for operation in self._live:
            operation.finalize_bundle()

    def tear_down(self) -> None:
        while self._live:
            self._live.pop().teardown()

    def _set_up(self, bundle: Bundle) -> None:
        refresh = self._program.refreshes_side_inputs or bundle.must_refresh_side_inputs()
        operations = self._wire()
        for operation in operations:
            sdk.set_up(operation, refresh)
            self._live.append(operation)
        self._operations = operations[::-1]
        if self._stage.head.role is Role.STATEFUL:
            timers.route(self._stage, self._operations[1])

    def _wire(self) -> list[Any]:
        """Makes the stage's operations, from the last to the entry. Each element of a collection
        in the stage goes to all its `consumers`."""
        stage, factory = self._stage, self._factory
        consumers: dict[str, list[Any]] = defaultdict(list)
        for (collection, codec), records in zip(stage.outputs, self._outputs, strict=True):
            consumers[collection].append(sdk.ExitOperation(factory, _collector(codec, records)))

        def inspect(maker: Step, collection: str) -> None:
            consumers[collection] = self._inspection.consumers_of_output(
                maker, collection, consumers[collection]
            )

        operations: list[Any] = []
        for step in reversed(stage.operations):
            for collection in step.outputs.values():
                inspect(step, collection)
            by_tag = {tag: consumers[collection] for tag, collection in step.outputs.items()}
            if step.role is Role.RESHUFFLE:
                operation = self._entry(step.label, step.output, consumers[step.output])
                consumer = self._recoder(step, operation)
            else:
                operation = self._program.blueprints.create(factory, step.transform_id, by_tag)
                consumer = operation
            operations.append(operation)
            consumers[step.inputs[0]][:0] = self._inspection.as_consumer(step, consumer)
        if not stage.head.is_operation:
            inspect(stage.head, stage.entry)
        return [*operations, self._entry(stage.label, stage.entry, consumers[stage.entry])]

    def _entry(self, label: str, collection: str, consumers: list[Any]) -> Any:
        coder = self._factory.get_windowed_coder(collection)
        return sdk.entry_operation(self._factory, label, coder, consumers)

    def _recoder(self, step: Step, operation: Any) -> Any:
        """Gives the operation a copy of each element, as a shuffle would."""
        codec = self._program.codec(step.inputs[0])

        def recode(value: Any) -> None:
            for record in codec.encode(value):
                operation.process(codec.decode(record))

        return sdk.ExitOperation(self._factory, recode)

    def _feed(self, attempt: Attempt) -> None:
        if self._stage.head.role is Role.STATEFUL:
            self._feed_keyed(attempt)
            return
        process = self._operations[0].process
        for value in self._inputs(attempt):
            process(value)
        # What runs from here on is outside the restriction.
        if attempt.splitter is not None:
            attempt.splitter.finished()

    def _feed_keyed(self, attempt: Attempt) -> None:
        stage, (entry, head, *_) = self._stage, self._operations
        buffers = attempt.buffers = Buffers(stage.head, head)
        for record in attempt.bundle.records():
            entry.process(stage.codec.decode(record))
            buffers.end_call(record[0], record[3], is_timer=False)
        for key, window in timers.fire_due(stage, head, attempt.bundle):
            buffers.end_call(key, window, is_timer=True)

    def _inputs(self, attempt: Attempt) -> Iterable[Any]:
        bundle, head, codec = attempt.bundle, self._stage.head, self._stage.codec
        match head.role:
            case Role.IMPULSE:
                return [GlobalWindows.windowed_value(b"")]
            case Role.TEST_STREAM:
                coder = self._program.factory.coder(head.coder_id)
                return (test_stream.decode(coder, record) for record in bundle.records())
            case Role.TOPIC_READ:
                return (_topic_element(head, record) for record in bundle.records())
            case Role.GROUP:
                only_iterable = bundle.groups_only_iterable()
                return (codec.decode_group(pane, only_iterable) for pane in bundle.records())
            case Role.SPLITTABLE:
                return self._restriction(attempt)
        return map(codec.decode, bundle.records())

    def _restriction(self, attempt: Attempt) -> list[Any]:
        bundle, stage = attempt.bundle, self._stage
        (record,) = bundle.records()
        sized = stage.codec.decode(record)
        if bundle.must_truncate():
            sized = splittable.truncated(stage.head.pickled_dofn, sized)
        attempt.splitter = splittable.Splitter(bundle, self._operations[1], stage.codec)
        return [] if sized is None else [sized]

    def _hand_over(self, bundle: Bundle) -> None:
        for output, records in enumerate(self._outputs):
            bundle.emit(output, records)
            records.clear()
        for step, operation in zip(self._stage.operations, self._operations[1:], strict=True):
            if updates := sdk.take_metrics(operation):
                bundle.publish_metrics(updates)
            if step.assertion and sdk.count_output(operation):
                bundle.assertion_ran(step.id)


def _topic_element(read: Step, record: Record) -> Any:
    assert read.element_of is not None
    element = read.element_of(*message_of(record[1]))
    return GlobalWindows.windowed_value(element, timestamp_of(record[2]))


def _collector(codec: Codec, records: list[Record]) -> Callable[[Any], None]:
    """Encodes at once, for a DoFn may change an element after it has yielded it."""
    return lambda value: records.extend(codec.encode(value))
