"""Plays one tag of a TestStream, an event to a bundle.

An event's turn is its place in the whole script, so that all the tags keep in step. Processing time
starts at 0, as on Beam's own test clock.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import grpc
from apache_beam.portability.api import beam_interactive_api_pb2, beam_interactive_api_pb2_grpc
from apache_beam.testing.test_stream import WindowedValueHolder
from apache_beam.transforms.window import GlobalWindows

from lowtide._native import InputError, SplitProgress
from lowtide.runner.records import GLOBAL_WINDOW, MINUS_INFINITY, PLUS_INFINITY, timestamp_of

if TYPE_CHECKING:
    from lowtide._native import Bundle


_LONGEST_FETCH_S = 20


def _in_millis(event: Any) -> Any:
    """A service counts in microseconds, in the very fields where a payload has milliseconds."""
    for element in event.element_event.elements:
        element.timestamp //= 1000
    if event.HasField("watermark_event"):
        event.watermark_event.new_watermark //= 1000
    if event.HasField("processing_time_event"):
        event.processing_time_event.advance_duration //= 1000
    return event


def fetch_events(url: str, tags: list[str]) -> list[Any]:
    """The whole script of a TestStream that names a service in place of its events."""
    request = beam_interactive_api_pb2.EventsRequest(output_ids=tags)
    try:
        with grpc.insecure_channel(url) as channel:
            service = beam_interactive_api_pb2_grpc.TestStreamServiceStub(channel)
            return [_in_millis(each) for each in service.Events(request, timeout=_LONGEST_FETCH_S)]
    except grpc.RpcError as error:
        raise InputError(
            f"cannot read a TestStream to its end from {url}: {error.code()}"
        ) from None


class Script:
    def __init__(self, payload: Any, tag: str, coder: Any) -> None:
        self._events = payload.events
        self._tag = tag
        self._coder = coder
        advances_us = (1000 * each.processing_time_event.advance_duration for each in self._events)
        #: The clock once so many events have been played.
        self._clocks_us = list(accumulate(advances_us, initial=0))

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
        return self._clocks_us[-1] > self._clocks_us[index + 1]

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
