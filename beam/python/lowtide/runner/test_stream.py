"""Reads a TestStream's script for the model, which plays it, and decodes its elements."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import grpc
from apache_beam.portability.api import beam_interactive_api_pb2, beam_interactive_api_pb2_grpc
from apache_beam.testing.test_stream import WindowedValueHolder
from apache_beam.transforms.window import GlobalWindows

from lowtide._native import InputError
from lowtide.runner.records import GLOBAL_WINDOW, MINUS_INFINITY, timestamp_of

if TYPE_CHECKING:
    from lowtide._native import Record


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


def events_of(payload: Any, tag: str) -> list[tuple[list[Record], int, int]]:
    """Each event of the script, as it bears on one output."""
    events = []
    for event in payload.events:
        elements: list[Record] = []
        watermark = MINUS_INFINITY
        if tag in (event.element_event.tag, event.watermark_event.tag):
            elements = [
                (b"", each.encoded_element, each.timestamp, GLOBAL_WINDOW, None)
                for each in event.element_event.elements
            ]
            if event.HasField("watermark_event"):
                watermark = event.watermark_event.new_watermark
        events.append((elements, watermark, event.processing_time_event.advance_duration))
    return events


def decode(coder: Any, record: Record) -> Any:
    value = coder.decode(record[1])
    if isinstance(value, WindowedValueHolder):
        return value.windowed_value
    return GlobalWindows.windowed_value(value, timestamp_of(record[2]))
