"""Answers the SDK's requests for user state and side inputs from the running bundle."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from lowtide.runner.program import Program, Stage

if TYPE_CHECKING:
    from lowtide._native import Bundle, Cell

_ORDERED_LIST = "ordered_list_user_state"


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
        #: If writes are watched, what each written cell held before the bundle.
        self._before: dict[Cell, bytes] | None = None
        self._side_values: dict[tuple[str, bytes], list[bytes]] = {}
        self._side_maps: dict[tuple[str, bytes], dict[bytes, list[bytes]]] = {}

    def watch_writes(self) -> None:
        """Until the bundle ends."""
        self._before = {}

    def has_changed(self) -> bool:
        written = (self._before or {}).items()
        return any(self._bundle.read_state(cell) != before for cell, before in written)

    def blocking_get(self, state_key: Any, coder: Any) -> Iterable[Any]:
        kind = state_key.WhichOneof("type")
        request = getattr(state_key, kind)
        if kind == "iterable_side_input":
            return map(coder.decode, self._side_input(request))
        if kind == "multimap_side_input":
            return map(coder.decode, self._side_map(request).get(request.key, ()))
        cell = self._cell(request)
        if kind == _ORDERED_LIST:
            data = self._bundle.read_ordered(cell, request.range.start, request.range.end)
        else:
            data = self._bundle.read_state(cell)
        return list(coder.decode_all(data))

    def extend(self, state_key: Any, coder: Any, elements: Iterable[Any]) -> _Written:
        kind = state_key.WhichOneof("type")
        cell = self._written_cell(getattr(state_key, kind))
        if kind == _ORDERED_LIST:
            for entry in elements:
                self._bundle.add_ordered(cell, entry[0], coder.encode_all([entry]))
        else:
            self._bundle.append_state(cell, coder.encode_all(elements))
        return _Written()

    def clear(self, state_key: Any) -> _Written:
        kind = state_key.WhichOneof("type")
        request = getattr(state_key, kind)
        cell = self._written_cell(request)
        if kind == _ORDERED_LIST:
            self._bundle.clear_ordered(cell, request.range.start, request.range.end)
        else:
            self._bundle.clear_state(cell)
        return _Written()

    def _written_cell(self, request: Any) -> Cell:
        cell = self._cell(request)
        if self._before is not None and cell not in self._before:
            self._before[cell] = self._bundle.read_state(cell)
        return cell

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
            self._side_values[name] = self._bundle.side_input(index, window)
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
