"""Passes timers between the SDK and the engine, one at a time.

A timer takes effect as soon as it is set, so that the next to fire is always the earliest.
"""

from __future__ import annotations

import struct
from typing import Any

from apache_beam.transforms import userstate
from apache_beam.utils.windowed_value import PANE_INFO_UNKNOWN

from lowtide.runner import sdk
from lowtide.runner.attempt import Attempt, running_attempt
from lowtide.runner.failures import readable
from lowtide.runner.fusion import Stage
from lowtide.runner.records import GLOBAL_WINDOW_END, millis, timestamp_of

#: A payload is the number of the timer's family and the time that the user set, then its tag.
_HEADER = struct.Struct("<Iq")


class Timers:
    def __init__(self, stage: Stage, operation: Any) -> None:
        self._codec = stage.codec
        self._operation = operation
        self.fired = 0
        self._families = list(stage.head.timer_families)
        for number, (family, event_time) in enumerate(stage.head.timer_families.items()):
            sdk.route_timers(operation, family, _Family(stage, number, family, event_time))

    def fire_due(self, attempt: Attempt) -> None:
        keys, windows = self._codec.key, self._codec.windows
        assert keys is not None
        while due := attempt.bundle.next_timer():
            self.fired += 1
            key, window, payload = due
            number, time_ms = _HEADER.unpack_from(payload)
            timer = userstate.Timer(
                user_key=keys.decode_nested(key),
                dynamic_timer_tag=payload[_HEADER.size :].decode(),
                windows=(windows.decode(window),),
                clear_bit=False,
                fire_timestamp=timestamp_of(time_ms),
                hold_timestamp=None,
                paneinfo=PANE_INFO_UNKNOWN,
            )
            self._operation.process_timer(self._families[number], timer)


class _Family:
    """Stands for both the coder and the stream to which the SDK writes one family's timers."""

    def __init__(self, stage: Stage, number: int, family: str, event_time: bool) -> None:
        self._codec = stage.codec
        self._number = number
        self._name = family.removeprefix(userstate.TimerSpec.prefix)
        self._event_time = event_time
        self._last_key: bytes | None = None
        self._readable_key = ""

    def encode_to_stream(self, timer: Any, _stream: object, _nested: bool) -> None:
        attempt, tag = running_attempt(), timer.dynamic_timer_tag
        assert self._codec.key is not None
        window = self._codec.windows.encode(timer.windows[0])
        key = self._codec.key.encode_nested(timer.user_key)
        cell = key, window, f"{self._name}[{tag!r}]" if tag else self._name
        if timer.clear_bit:
            attempt.bundle.clear_timer(cell)
            return
        if key != self._last_key:
            # Reports add quotes of their own.
            self._last_key, self._readable_key = key, readable(timer.user_key).strip("'")
        due_ms = time_ms = millis(timer.fire_timestamp.micros)
        if not self._event_time:
            due_ms = millis(timer.fire_timestamp.micros - attempt.clock_offset_us())
        elif time_ms == GLOBAL_WINDOW_END - 1:
            # Python puts the global window's last timestamp just short of the engine's.
            due_ms = GLOBAL_WINDOW_END
        # At its last timestamp a window may still get elements, so that timer waits for them.
        inclusive = self._event_time and due_ms != window[1]
        attempt.bundle.set_timer(
            cell,
            self._event_time,
            due_ms,
            inclusive,
            millis(timer.hold_timestamp.micros),
            _HEADER.pack(self._number, time_ms) + tag.encode(),
            self._readable_key,
        )

    def maybe_flush(self) -> None:
        return None
