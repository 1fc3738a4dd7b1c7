"""Beam's windowing strategies as the model's, and merging by the user's own WindowFn."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from apache_beam.portability import common_urns
from apache_beam.portability.api import beam_runner_api_pb2 as api
from apache_beam.portability.api import standard_window_fns_pb2
from apache_beam.transforms.window import WindowFn

from lowtide import _native
from lowtide._native import OutputTime, Trigger, TriggerKind, UnsupportedError
from lowtide.runner.records import WindowCodec

if TYPE_CHECKING:
    from lowtide._native import Window

_KINDS = {
    "default": TriggerKind.DEFAULT,
    "always": TriggerKind.ALWAYS,
    "never": TriggerKind.NEVER,
    "after_end_of_window": TriggerKind.AFTER_WATERMARK,
    "element_count": TriggerKind.AFTER_COUNT,
    "repeat": TriggerKind.REPEATEDLY,
    "after_any": TriggerKind.AFTER_ANY,
    "after_all": TriggerKind.AFTER_ALL,
    "after_each": TriggerKind.AFTER_EACH,
    "or_finally": TriggerKind.OR_FINALLY,
}
_OUTPUT_TIMES = {
    api.OutputTime.EARLIEST_IN_PANE: OutputTime.EARLIEST,
    api.OutputTime.LATEST_IN_PANE: OutputTime.LATEST,
}


def _name(trigger: Any) -> str:
    """An early or late trigger that is left out never fires."""
    return trigger.WhichOneof("trigger") or "never"


def _children(trigger: Any) -> list[Any]:
    match name := _name(trigger):
        case "after_end_of_window":
            body = trigger.after_end_of_window
            return [body.early_firings, body.late_firings]
        case "repeat":
            return [trigger.repeat.subtrigger]
        case "or_finally":
            return [trigger.or_finally.main, getattr(trigger.or_finally, "finally")]
        case "after_any" | "after_all" | "after_each":
            return list(getattr(trigger, name).subtriggers)
    return []


def _model_trigger(trigger: Any) -> Trigger:
    name = _name(trigger)
    if name in ("after_processing_time", "after_synchronized_processing_time"):
        return _native.after_processing_time(
            [
                _native.TimestampTransform(
                    each.delay.delay_millis, each.align_to.period, each.align_to.offset
                )
                for each in trigger.after_processing_time.timestamp_transforms
            ]
        )
    if name not in _KINDS:
        raise UnsupportedError(f"the trigger {name} is not supported")
    children = [_model_trigger(child) for child in _children(trigger)]
    return Trigger(_KINDS[name], children, trigger.element_count.element_count)


def _session_gap_ms(strategy: Any) -> int | None:
    if strategy.window_fn.urn != common_urns.session_windows.urn:
        return None
    payload = standard_window_fns_pb2.SessionWindowsPayload.FromString(strategy.window_fn.payload)
    return int(payload.gap_size.ToMilliseconds())


def describe(strategy: Any, is_global: bool) -> _native.Windowing:
    return _native.Windowing(
        _model_trigger(strategy.trigger),
        accumulating=strategy.accumulation_mode == api.AccumulationMode.ACCUMULATING,
        allowed_lateness_ms=strategy.allowed_lateness,
        output_time=_OUTPUT_TIMES.get(strategy.output_time, OutputTime.END_OF_WINDOW),
        is_global=is_global,
        merging=strategy.merge_status == api.MergeStatus.NEEDS_MERGE,
        session_gap_ms=_session_gap_ms(strategy),
        empty_on_time_pane=strategy.on_time_behavior == api.OnTimeBehavior.FIRE_ALWAYS,
        empty_closing_pane=strategy.closing_behavior == api.ClosingBehavior.EMIT_ALWAYS,
    )


class _Merges(WindowFn.MergeContext):
    """Keeps, for each result, the open windows that went into it, through any number of merges."""

    def __init__(self, windows: list[Any]) -> None:
        super().__init__(windows)
        self.sources: dict[Any, list[Any]] = {}

    def merge(self, to_be_merged: Iterable[Any], merge_result: Any) -> None:
        merged = [each for part in to_be_merged for each in self.sources.pop(part, [part])]
        self.sources.setdefault(merge_result, []).extend(merged)


def merge_windows(
    window_fn: Any, codec: WindowCodec, windows: list[Window]
) -> list[tuple[list[Window], Window]]:
    merges = _Merges([codec.decode(window) for window in windows])
    window_fn.merge(merges)
    encoded = [
        (sorted({codec.encode(source) for source in sources}), codec.encode(result))
        for result, sources in merges.sources.items()
    ]
    return [(sources, result) for sources, result in encoded if sources not in ([], [result])]
