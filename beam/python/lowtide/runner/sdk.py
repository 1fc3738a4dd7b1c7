"""All that the runner relies on in the private parts of Beam's SDK harness.

What differs between versions of Beam belongs here.
"""

import copy
import gc
import io
import logging
import pickle
from collections.abc import Callable, Iterable
from types import FunctionType, MappingProxyType, SimpleNamespace
from typing import Any

from apache_beam.coders import coder_impl
from apache_beam.internal import pickler
from apache_beam.options.value_provider import RuntimeValueProvider
from apache_beam.portability import common_urns, python_urns
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners import common, sdf_utils
from apache_beam.runners.worker import (
    bundle_processor,
    opcounters,
    operation_specs,
    operations,
    statesampler,
)
from apache_beam.transforms import core, window
from apache_beam.utils import counters
from apache_beam.utils.histogram import Histogram

REFRESHING_EXPERIMENT = "disable_global_windowed_args_caching"

set_metrics_target: Callable[[Any], None] = statesampler.set_current_tracker


class OperationFactory:
    """Makes the SDK's operations. All instances share the coders, which are decoded once."""

    def __init__(self, descriptor: Any) -> None:
        self._shared = bundle_processor.BeamTransformFactory(
            frozenset(), descriptor, None, None, None, None, None
        )

    def coder(self, coder_id: str) -> Any:
        return self._shared.get_coder(coder_id)

    def windowed_coder(self, collection: str) -> Any:
        return self._shared.get_windowed_coder(collection)

    def windowing(self, collection: str) -> Any:
        strategy_id = self._shared.descriptor.pcollections[collection].windowing_strategy_id
        return self._shared.context.windowing_strategies.get_by_id(strategy_id)

    def for_instance(self, state_handler: object) -> Any:
        """Its sampler routes metrics. It is never started, for that would start a thread."""
        factory = copy.copy(self._shared)
        factory.counter_factory = counters.CounterFactory()
        factory.state_sampler = statesampler.StateSampler("lowtide", factory.counter_factory)
        factory.state_handler = state_handler
        return factory


def entry_operation(factory: Any, label: str, coder: Any, consumers: list[Any]) -> Any:
    """An operation that hands each value to all of `consumers`."""
    entry = operations.FlattenOperation(
        common.NameContext(label),
        operation_specs.WorkerFlatten(None, [coder]),
        counters.CounterFactory(),  # Or it would share its counts with the step of this label.
        factory.state_sampler,
    )
    for consumer in consumers:
        entry.add_receiver(consumer)
    return entry


class ExitOperation(operations.Operation):
    """An operation whose `process` is any function."""

    def __init__(self, factory: Any, process: Callable[[Any], None]) -> None:
        super().__init__(
            common.NameContext("output"), None, factory.counter_factory, factory.state_sampler
        )
        self.process = process


def set_up(operation: Any, refresh_side_inputs: bool) -> None:
    """Without the experiment, a DoFn keeps the first value of a side input in the global window."""
    if not refresh_side_inputs:
        operation.setup()
        return
    RuntimeValueProvider.experiments.add(REFRESHING_EXPERIMENT)
    try:
        operation.setup()
    finally:
        RuntimeValueProvider.experiments.discard(REFRESHING_EXPERIMENT)


def dofn_of(operation: Any) -> Any:
    return _held_by(_held_by(operation, common.DoFnRunner), common.DoFnInvoker).signature.do_fn


def _held_by(holder: object, kind: type) -> Any:
    """Compiled classes do not show these attributes."""
    held = [*gc.get_referents(holder), *getattr(holder, "__dict__", {}).values()]
    return next(each for each in held if isinstance(each, kind))


def new_execution_context() -> Any:
    return bundle_processor.ExecutionContext()


def route_timers(operation: Any, family: str, sink: object) -> None:
    """The SDK calls `sink.encode_to_stream(timer, ...)`, then `sink.maybe_flush()`."""
    operation.add_timer_info(family, bundle_processor.TimerInfo(sink, sink))


def _reduce_histogram(histogram: Any) -> tuple[Any, ...]:
    counts = {name: value for name, value in vars(histogram).items() if name != "_lock"}
    return Histogram, (histogram._bucket_type,), counts


class _MetricsPickler(pickle.Pickler):
    dispatch_table = MappingProxyType({Histogram: _reduce_histogram})


def take_metrics(operation: Any) -> bytes | None:
    """The user's metric updates since the last call, pickled, if there were any."""
    container = operation.metrics_container
    if not container.metrics:
        return None
    updates = container.get_cumulative()
    container.metrics = {}
    pickled = io.BytesIO()
    _MetricsPickler(pickled).dump(updates)
    return pickled.getvalue()


def count_output(operation: Any) -> int:
    """The elements of this bundle that the operation's consumers have finished with."""
    return sum(each.opcounter.element_counter.value() for each in operation.receivers)


def running_step(sampler: Any) -> str | None:
    context = sampler.current_state().name_context
    return str(context.step_name) if context else None


def large_group(values: list[Any]) -> Iterable[Any]:
    """What the SDK makes of a group that the runner does not send whole."""
    group: Iterable[Any] = coder_impl._ConcatSequence(values, ())
    return group


def par_do_spec(dofn: Any) -> Any:
    """The spec of a ParDo of the runner's own. It must not assign timestamps."""
    pickled = pickler.dumps((dofn, (), {}, [], core.Windowing(window.GlobalWindows())))
    payload = beam_runner_api_pb2.ParDoPayload(
        do_fn=beam_runner_api_pb2.FunctionSpec(urn=python_urns.PICKLED_DOFN_INFO, payload=pickled)
    )
    return beam_runner_api_pb2.FunctionSpec(
        urn=common_urns.primitives.PAR_DO.urn, payload=payload.SerializeToString()
    )


def is_python_dofn(urn: str) -> bool:
    return urn == python_urns.PICKLED_DOFN_INFO or urn in core.StatelessDoFnInfo.REGISTERED_DOFNS


def restriction_providers(pickled_dofn: bytes) -> tuple[Any, Any]:
    """The restriction provider and watermark estimator provider of a fresh copy of a DoFn."""
    signature = common.DoFnSignature(pickler.loads(pickled_dofn)[0])
    return signature.get_restriction_provider(), signature.get_watermark_estimator_provider()


def is_singleton_view(view_fn: Any) -> bool:
    """The proto does not say so: a singleton is an iterable with a view function over it."""
    cells = getattr(view_fn, "__closure__", None) or ()
    names = (getattr(cell.cell_contents, "__qualname__", "") for cell in cells)
    return any(name.startswith("AsSingleton.") for name in names)


def offsets_of(restriction: Any) -> tuple[float, float] | None:
    """The start and stop of a restriction that is a range of numbers."""
    source = getattr(restriction, "_source_bundle", None)
    if source is not None:
        start, stop = source.start_position, source.stop_position
    else:
        start, stop = getattr(restriction, "start", None), getattr(restriction, "stop", None)
    if isinstance(start, int | float) and isinstance(stop, int | float):
        return start, stop
    return None


class WatchedTracker(sdf_utils.ThreadsafeRestrictionTracker):
    """Lets the runner act between claims, as the SDK's control thread does in production.

    The SDK makes the tracker deep in compiled code, so this class takes the place of its own. It
    behaves as its base wherever `watcher` gives nothing, as it does under any other runner.
    """

    watcher: Callable[[], Any] = staticmethod(lambda: None)

    def __init__(self, tracker: Any) -> None:
        super().__init__(tracker)
        self._watcher = WatchedTracker.watcher()
        if self._watcher is not None:
            self._watcher.tracker = self

    def is_in_use(self) -> bool:
        return bool(self._lock._is_owned())

    def try_claim(self, position: Any) -> Any:
        if self._watcher is None:
            return super().try_claim(position)
        return self._watcher.claim(super().try_claim, position)

    def try_split(self, fraction_of_remainder: float) -> Any:
        return self._refusable(super().try_split, fraction_of_remainder)

    def current_progress(self) -> Any:
        return self._refusable(super().current_progress)

    def _refusable(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """In production, an error in a call for a split goes to the runner, not to the bundle."""
        try:
            return method(*arguments)
        except Exception:
            if self._watcher is None or not self._watcher.splitting:
                raise
            return None


_inspect_arguments: Callable[[Any], tuple[list[str], list[Any]]] = core.get_function_args_defaults
_arguments_of_beams_methods: dict[Any, tuple[list[str], list[Any]]] = {}


def _arguments(function: Any) -> tuple[list[str], list[Any]]:
    """Setting up a DoFn inspects every method that it inherits, which is most of a short run."""
    method = getattr(function, "__func__", None)
    if not (
        isinstance(method, FunctionType)
        and str(method.__module__).startswith("apache_beam.")
        and "<locals>" not in method.__qualname__
    ):
        return _inspect_arguments(function)
    if method not in _arguments_of_beams_methods:
        _arguments_of_beams_methods[method] = _inspect_arguments(function)
    names, defaults = _arguments_of_beams_methods[method]
    return list(names), list(defaults)


def install_hooks(in_bundle: Callable[[], bool], watcher: Callable[[], Any]) -> None:
    core.get_function_args_defaults = _arguments
    # The SDK draws the elements whose size it measures. Fixed answers keep its rate of sampling,
    # cost less than seeded draws, and leave the user's own draws alone.
    opcounters.random = SimpleNamespace(randint=min, random=lambda: 0.5)
    WatchedTracker.watcher = watcher
    common.ThreadsafeRestrictionTracker = WatchedTracker
    # Newer SDKs log every exception that leaves a DoFn: each retry, and each simulated crash.
    logging.getLogger(common.__name__).addFilter(
        lambda record: not (isinstance(record.msg, BaseException) and in_bundle())
    )
