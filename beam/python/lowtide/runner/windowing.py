"""Beam's windowing strategies as the engine's, and merging by the user's own WindowFn."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from apache_beam.portability import common_urns
from apache_beam.portability.api import beam_runner_api_pb2 as api
from apache_beam.portability.api import standard_window_fns_pb2
from apache_beam.transforms.window import WindowFn

from lowtide._native import OutputTime, Trigger, TriggerKind, UnsupportedError, WindowingStrategy
from lowtide.runner.records import WindowCodec

if TYPE_CHECKING:
    from lowtide._native import Window

_KINDS = {
    "default": TriggerKind.DEFAULT,
    "always": TriggerKind.ALWAYS,
    "never": TriggerKind.NEVER,
    "after_end_of_window": TriggerKind.AFTER_WATERMARK,
    "element_count": TriggerKind.AFTER_COUNT,
    "after_processing_time": TriggerKind.AFTER_PROCESSING_TIME,
    "after_synchronized_processing_time": TriggerKind.AFTER_PROCESSING_TIME,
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


def _contains(trigger: Any, *names: str) -> bool:
    return _name(trigger) in names or any(_contains(each, *names) for each in _children(trigger))


def _engine_trigger(trigger: Any) -> Trigger:
    if _name(trigger) not in _KINDS:
        raise UnsupportedError(f"the trigger {_name(trigger)} is not supported")
    changes = trigger.after_processing_time.timestamp_transforms
    if any(change.HasField("align_to") for change in changes):
        raise UnsupportedError("aligned processing-time triggers are not supported")
    return Trigger(
        _KINDS[_name(trigger)],
        [_engine_trigger(child) for child in _children(trigger)],
        count=trigger.element_count.element_count,
        delay_ms=sum(change.delay.delay_millis for change in changes),
    )


def _session_gap_ms(strategy: Any) -> int | None:
    if strategy.window_fn.urn != common_urns.session_windows.urn:
        return None
    payload = standard_window_fns_pb2.SessionWindowsPayload.FromString(strategy.window_fn.payload)
    return int(payload.gap_size.ToMilliseconds())


def engine_strategy(strategy: Any) -> WindowingStrategy:
    """The proto always asks for empty panes. These are the ones that Python's runners give."""
    return WindowingStrategy(
        _engine_trigger(strategy.trigger),
        accumulating=strategy.accumulation_mode == api.AccumulationMode.ACCUMULATING,
        allowed_lateness_ms=strategy.allowed_lateness,
        output_time=_OUTPUT_TIMES.get(strategy.output_time, OutputTime.END_OF_WINDOW),
        fire_empty_on_time_pane=_contains(strategy.trigger, "default", "after_end_of_window"),
        session_gap_ms=_session_gap_ms(strategy),
    )


def merges_in_python(strategy: Any) -> bool:
    return strategy.merge_status == api.MergeStatus.NEEDS_MERGE and not _session_gap_ms(strategy)


def fires_early(strategy: Any) -> bool:
    """Whether a pane may come before the watermark has passed its window."""
    trigger = strategy.trigger
    if _name(trigger) == "after_end_of_window":
        return _name(trigger.after_end_of_window.early_firings) != "never"
    return _name(trigger) not in ("default", "never")


def allows_precombining(strategy: Any) -> bool:
    """Combining a bundle ahead of the shuffle loses the count and the times of its elements."""
    return strategy.output_time not in _OUTPUT_TIMES and not _contains(
        strategy.trigger, "element_count"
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
