"""Plays one tag of a TestStream, an event to a bundle.

An event's turn is its place in the whole script, so that all the tags keep in step. Processing time
starts at 0, as on Beam's own test clock.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from apache_beam.testing.test_stream import WindowedValueHolder
from apache_beam.transforms.window import GlobalWindows

from lowtide._native import SplitProgress
from lowtide.runner.records import GLOBAL_WINDOW, MINUS_INFINITY, PLUS_INFINITY, timestamp_of

if TYPE_CHECKING:
    from lowtide._native import Bundle


class Script:
    def __init__(self, payload: Any, tag: str, coder: Any) -> None:
        self._events = payload.events
        self._tag = tag
        self._coder = coder
        #: The clock during each event, and after the last.
        self._clocks_us: list[int] = []
        clock_us = 0
        for event in self._events:
            clock_us += 1000 * event.processing_time_event.advance_duration
            self._clocks_us.append(clock_us)
        self._clocks_us.append(clock_us)

    def play(self, bundle: Bundle) -> Iterator[Any]:
        """The elements of the bundle's event. The rest of the script is deferred."""
        if bundle.must_truncate():
            return
        index = int(bundle.records()[0][1]) if bundle.resumed() else -1
        if index == len(self._events):
            return
        watermark = MINUS_INFINITY
        if index >= 0 and self._is_mine(event := self._events[index]):
            yield from map(self._decode, event.element_event.elements)
            if event.HasField("watermark_event"):
                watermark = event.watermark_event.new_watermark
        if watermark < PLUS_INFINITY or self._clock_moves_after(index):
            self._defer(bundle, index + 1, watermark)

    def _is_mine(self, event: Any) -> bool:
        return self._tag in (event.element_event.tag, event.watermark_event.tag)

    def _clock_moves_after(self, index: int) -> bool:
        return self._clocks_us[-1] > self._clocks_us[index]

    def _decode(self, element: Any) -> Any:
        value = self._coder.decode(element.encoded_element)
        if isinstance(value, WindowedValueHolder):
            return value.windowed_value
        return GlobalWindows.windowed_value(value, timestamp_of(element.timestamp))

    def _defer(self, bundle: Bundle, index: int, watermark: int) -> None:
        count = len(self._events)
        bundle.defer(
            (b"", b"%d" % index, MINUS_INFINITY, GLOBAL_WINDOW, None),
            watermark,
            SplitProgress(f"{index} of {count} events played", True, True, count - index),
            turn=(index + 1, self._clocks_us[index]),
        )
