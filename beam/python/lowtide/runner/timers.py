"""Passes timers between the SDK and the model, one at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from apache_beam.transforms import userstate
from apache_beam.utils.windowed_value import PANE_INFO_UNKNOWN

from lowtide.runner import sdk
from lowtide.runner.attempt import running_attempt
from lowtide.runner.failures import readable
from lowtide.runner.program import Stage
from lowtide.runner.records import Codec, millis, timestamp_of

if TYPE_CHECKING:
    from lowtide._native import Bundle, Window


def route(stage: Stage, operation: Any) -> None:
    for number, family in enumerate(stage.head.timer_families):
        sdk.route_timers(operation, family.id, _Family(stage.codec, number))


def fire_due(stage: Stage, operation: Any, bundle: Bundle) -> Iterator[tuple[bytes, Window]]:
    """Yields each timer's key and window, once it has fired."""
    keys, windows = stage.codec.key, stage.codec.windows
    assert keys is not None
    while due := bundle.next_timer():
        (key, window, family, tag), time_ms = due
        timer = userstate.Timer(
            user_key=keys.decode_nested(key),
            dynamic_timer_tag=tag,
            windows=(windows.decode(window),),
            clear_bit=False,
            fire_timestamp=timestamp_of(time_ms),
            hold_timestamp=None,
            paneinfo=PANE_INFO_UNKNOWN,
        )
        operation.process_timer(stage.head.timer_families[family].id, timer)
        yield key, window


class _Family:
    """Stands for both the coder and the stream to which the SDK writes one family's timers."""

    def __init__(self, codec: Codec, number: int) -> None:
        self._codec = codec
        self._number = number
        self._last_key: bytes | None = None
        self._readable_key = ""

    def encode_to_stream(self, timer: Any, _stream: object, _nested: bool) -> None:
        bundle = running_attempt().bundle
        assert self._codec.key is not None
        key = self._codec.key.encode_nested(timer.user_key)
        name = (
            key,
            self._codec.windows.encode(timer.windows[0]),
            self._number,
            timer.dynamic_timer_tag,
        )
        if timer.clear_bit:
            bundle.clear_timer(name)
            return
        if key != self._last_key:
            # Reports add quotes of their own.
            self._last_key, self._readable_key = key, readable(timer.user_key).strip("'")
        time_ms, hold = millis(timer.fire_timestamp.micros), millis(timer.hold_timestamp.micros)
        bundle.set_timer(name, time_ms, hold, self._readable_key)

    def maybe_flush(self) -> None:
        return None
