"""Converts between Beam's windowed values and the engine's records.

As on the Fn API, timestamps are cut to milliseconds and a window is whatever its coder keeps.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from apache_beam import coders
from apache_beam.transforms.window import GlobalWindow, IntervalWindow
from apache_beam.utils import windowed_value
from apache_beam.utils.timestamp import Timestamp

from lowtide import _native
from lowtide.runner import sdk

if TYPE_CHECKING:
    from lowtide._native import Pane, Record, Window

PLUS_INFINITY = 9223372036854775
MINUS_INFINITY = -PLUS_INFINITY
GLOBAL_WINDOW_END = 9223371950454775
GLOBAL_WINDOW = (MINUS_INFINITY, GLOBAL_WINDOW_END, b"")
FOREVER_US = 2**63 - 1

_NO_PANE = windowed_value.PANE_INFO_UNKNOWN
_GLOBAL_WINDOWS = (GlobalWindow(),)


def millis(micros: int) -> int:
    return max(MINUS_INFINITY, min(micros // 1000, PLUS_INFINITY))


def timestamp_of(time_ms: int) -> Any:
    return Timestamp(micros=time_ms * 1000)


def _to_pane(info: Any) -> Pane:
    if info is _NO_PANE:
        return None
    return (
        info.timing,
        bool(info.is_first),
        bool(info.is_last),
        info.index,
        info.nonspeculative_index,
    )


def _from_pane(pane: Pane) -> Any:
    if pane is None:
        return _NO_PANE
    timing, first, last, index, nonspeculative_index = pane
    return windowed_value.PaneInfo(first, last, timing, index, nonspeculative_index)


class WindowCodec:
    """The windows of one coder. A custom window travels whole in the engine's tag."""

    def __init__(self, coder: Any) -> None:
        self.coder = coder
        self.is_global = isinstance(coder, coders.coders.GlobalWindowCoder)
        self._is_interval = type(coder) is coders.coders.IntervalWindowCoder

    def encode(self, window: Any) -> Window:
        if self.is_global:
            return GLOBAL_WINDOW
        last = millis(window.end.micros) - 1
        if self._is_interval:
            return millis(window.start.micros), last, b""
        try:
            start = millis(window.start.micros)
        except NotImplementedError:
            start = MINUS_INFINITY
        return start, millis(window.max_timestamp().micros), self.coder.encode(window)

    def transcode(self, encoded: bytes) -> Window:
        """From the bytes of Beam's own coder."""
        return GLOBAL_WINDOW if self.is_global else self.encode(self.coder.decode(encoded))

    def decode(self, window: Window) -> Any:
        if self.is_global:
            return _GLOBAL_WINDOWS[0]
        start, last, tag = window
        if self._is_interval:
            return IntervalWindow(timestamp_of(start), timestamp_of(last + 1))
        return self.coder.decode(tag)


class Codec:
    """How one collection crosses between stages. A keyed one shows the engine its keys."""

    def __init__(self, windowed_coder: Any, keyed: bool) -> None:
        self.windows = WindowCodec(windowed_coder.window_coder)
        element = windowed_coder.wrapped_value_coder
        self.key = element.key_coder().get_impl() if keyed else None
        self._value = (element.value_coder() if keyed else element).get_impl()

    def encode(self, windowed: Any) -> list[Record]:
        """One record for each window."""
        key, value = b"", windowed.value
        if self.key is not None:
            user_key, value = _as_pair(value)
            # Nested, because that is how the SDK names a key when it asks for its state.
            key = self.key.encode_nested(user_key)
        encoded = self._value.encode(value)
        time_ms, pane = millis(windowed.timestamp_micros), _to_pane(windowed.pane_info)
        encode_window = self.windows.encode
        return [(key, encoded, time_ms, encode_window(each), pane) for each in windowed.windows]

    def decode(self, record: Record) -> Any:
        value = self._value.decode(record[1])
        if self.key is not None:
            value = (self.key.decode_nested(record[0]), value)
        return self._windowed(value, record)

    def decode_group(self, record: Record, only_iterable: bool) -> Any:
        """From a pane of a grouping that read records of this codec."""
        assert self.key is not None
        values = [self._value.decode(value) for value in _native.pane_values(record[1])]
        group = sdk.large_group(values) if only_iterable else values
        return self._windowed((self.key.decode_nested(record[0]), group), record)

    def _windowed(self, value: Any, record: Record) -> Any:
        _, _, time_ms, window, pane = record
        windows = _GLOBAL_WINDOWS if self.windows.is_global else (self.windows.decode(window),)
        return windowed_value.create(value, time_ms * 1000, windows, _from_pane(pane))


def _as_pair(element: Any) -> tuple[Any, Any]:
    try:
        key, value = element
    except (TypeError, ValueError):
        raise TypeError(
            f"a grouping or a stateful DoFn needs (key, value) pairs, but got {element!r}"
        ) from None
    return key, value
