"""Answers the SDK's requests for user state and side inputs from the running bundle."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from apache_beam.coders import coder_impl

from lowtide.runner.fusion import Stage
from lowtide.runner.program import Program

if TYPE_CHECKING:
    from lowtide._native import Bundle, Cell


class _Written:
    """The SDK expects a future from each write."""

    def get(self) -> None:
        return None


class StateHandler:
    def __init__(self, program: Program, stage: Stage, bundle: Bundle) -> None:
        self._program = program
        self._stage = stage
        self.begin(bundle)

    def begin(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._side_values: dict[tuple[str, bytes], list[bytes]] = {}
        self._side_maps: dict[tuple[str, bytes], dict[bytes, list[bytes]]] = {}

    def blocking_get(self, state_key: Any, coder: Any) -> Iterable[Any]:
        kind = state_key.WhichOneof("type")
        request = getattr(state_key, kind)
        if kind == "iterable_side_input":
            return map(coder.decode, self._side_input(request))
        if kind == "multimap_side_input":
            return map(coder.decode, self._side_map(request).get(request.key, ()))
        data = self._bundle.read_state(self._cell(request))
        if kind == "ordered_list_user_state":
            start, end = request.range.start, request.range.end
            entries = sorted(_sort_keys_and_entries(data), key=lambda each: each[0])
            data = b"".join(entry for sort_key, entry in entries if start <= sort_key < end)
        return list(coder.decode_all(data))

    def extend(self, state_key: Any, coder: Any, elements: Iterable[Any]) -> _Written:
        request = getattr(state_key, state_key.WhichOneof("type"))
        self._bundle.append_state(self._cell(request), coder.encode_all(elements))
        return _Written()

    def clear(self, state_key: Any) -> _Written:
        kind = state_key.WhichOneof("type")
        request = getattr(state_key, kind)
        cell, kept = self._cell(request), b""
        if kind == "ordered_list_user_state":
            start, end = request.range.start, request.range.end
            entries = _sort_keys_and_entries(self._bundle.read_state(cell))
            kept = b"".join(entry for sort_key, entry in entries if not start <= sort_key < end)
        self._bundle.clear_state(cell)
        if kept:
            self._bundle.append_state(cell, kept)
        return _Written()

    def _cell(self, request: Any) -> Cell:
        return (
            request.key,
            self._stage.codec.windows.transcode(request.window),
            request.user_state_id,
        )

    def _find_side(self, request: Any) -> int:
        return [side.tag for side in self._stage.head.side_inputs].index(request.side_input_id)

    def _side_input(self, request: Any) -> list[bytes]:
        name = request.side_input_id, request.window
        if name not in self._side_values:
            index = self._find_side(request)
            side = self._stage.head.side_inputs[index]
            window = self._program.codec(side.collection).windows.transcode(request.window)
            records = self._bundle.side_input(index, window)
            if side.singleton:
                # Each firing of a trigger replaces a singleton's value.
                indices = [pane[3] if pane else 0 for *_, pane in records]
                latest = max(indices, default=0)
                records = [each for each, at in zip(records, indices, strict=True) if at == latest]
                records = records[-1:] if side.triggered else records
            self._side_values[name] = [record[1] for record in records]
        return self._side_values[name]

    def _side_map(self, request: Any) -> dict[bytes, list[bytes]]:
        name = request.side_input_id, request.window
        if name not in self._side_maps:
            side = self._stage.head.side_inputs[self._find_side(request)]
            pairs = self._program.factory.windowed_coder(side.collection).wrapped_value_coder
            keys, values = pairs.key_coder(), pairs.value_coder()
            groups = self._side_maps[name] = {}
            for key, value in map(pairs.decode, self._side_input(request)):
                groups.setdefault(keys.encode_nested(key), []).append(values.encode(value))
        return self._side_maps[name]


def _sort_keys_and_entries(data: bytes) -> Iterator[tuple[int, bytes]]:
    """An ordered list is stored as it was appended: each entry a varint, then sized bytes."""
    stream = coder_impl.create_InputStream(data)
    while size := stream.size():
        sort_key = stream.read_var_int64()
        stream.read_all(True)
        yield sort_key, data[len(data) - size : len(data) - stream.size()]
