"""Counts the records that a stateful DoFn puts in state, until it next emits for their key.

A counter, a flag, a set, or a bag that each call rewrites does not count.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from apache_beam.runners.worker import bundle_processor

from lowtide._native import Activity
from lowtide.determinism import run_context
from lowtide.runner import attempt, sdk

if TYPE_CHECKING:
    from lowtide._native import Bundle, Cell, Window
    from lowtide.runner.program import Step


class Buffers:
    """For one bundle. A call is one of `process`, or of a timer's callback."""

    def __init__(self, step: Step, operation: Any) -> None:
        self._step = step
        self._operation = operation
        self._outputs = 0
        #: For each cell, whether its count starts afresh, and what is added to it.
        self._changes: dict[Cell, tuple[bool, int]] = {}
        # Of the current call, by name.
        self._added: dict[str, int] = {}
        self._emptied: set[str] = set()
        self._read: set[str] = set()
        self._lengths: dict[str, int] = {}

    def end_call(self, key: bytes, window: Window, is_timer: bool) -> None:
        outputs, self._outputs = self._outputs, sdk.count_output(self._operation)
        if outputs != self._outputs:
            self._emptied.update(self._step.list_states, self._step.value_states)
        elif (
            is_timer and run_context.bundle and Activity.READ_OUTSIDE in run_context.bundle.observed
        ):
            self._emptied |= self._read  # It may have sent them elsewhere.
        for name, count in self._added.items():
            reset, before = self._changes.get((key, window, name), (False, 0))
            self._changes[key, window, name] = reset, before + count
        for name in self._emptied:
            self._changes[key, window, name] = True, 0
        self._added, self._emptied, self._read, self._lengths = {}, set(), set(), {}

    def hand_over(self, bundle: Bundle) -> None:
        emitted_at_finish = sdk.count_output(self._operation) != self._outputs
        for cell, (reset, added) in self._changes.items():
            bundle.buffered(cell, reset or emitted_at_finish, 0 if emitted_at_finish else added)

    def add_to_list(self, state: Any, _result: Any, value: Any) -> None:
        is_mark = value is None or type(value) is bool or (type(value) is int and value == 1)
        if (name := _name_of(state)) in self._step.list_states and not is_mark:
            self._added[name] = self._added.get(name, 0) + 1

    def read_list(self, state: Any, _result: Any, *_range: Any) -> None:
        self._read.add(_name_of(state))

    def clear_list(self, state: Any, _result: Any, *_range: Any) -> None:
        if (name := _name_of(state)) in self._step.list_states:
            self._emptied.add(name)

    def read_value(self, state: Any, result: Any) -> None:
        length = len(result) if isinstance(result, list) else 0
        self._lengths.setdefault(_name_of(state._underlying_bag_state), length)

    def write_value(self, state: Any, _result: Any, value: Any) -> None:
        """A list that grows by one is a buffer. One of a fixed length, such as a mean, is not."""
        name = _name_of(state._underlying_bag_state)
        length = len(value) if isinstance(value, list) else 0
        if length == self._lengths.get(name, -2) + 1:
            self._added[name] = 1
        else:
            self._emptied.add(name)

    def clear_value(self, state: Any, _result: Any) -> None:
        self._emptied.add(_name_of(state._underlying_bag_state))


def _name_of(state: Any) -> str:
    key = state._state_key
    return str(getattr(key, key.WhichOneof("type")).user_state_id)


def _listen(kind: type, method: str, hear: Callable[..., None]) -> None:
    original = getattr(kind, method)

    @functools.wraps(original)
    def call(state: Any, *arguments: Any, **named: Any) -> Any:
        running = attempt.running_attempt_or_none()
        if running is None or (buffers := running.buffers) is None:
            return original(state, *arguments, **named)
        running.buffers = None  # One kind of state calls another.
        try:
            result = original(state, *arguments, **named)
        finally:
            running.buffers = buffers
        hear(buffers, state, result, *arguments, *named.values())
        return result

    setattr(kind, method, call)


def watch_state() -> None:
    bag = bundle_processor.SynchronousBagRuntimeState
    ordered = bundle_processor.SynchronousOrderedListRuntimeState
    value = bundle_processor.ReadModifyWriteRuntimeState
    for kind in (bag, ordered):
        _listen(kind, "add", Buffers.add_to_list)
        _listen(kind, "read", Buffers.read_list)
        _listen(kind, "clear", Buffers.clear_list)
    _listen(ordered, "read_range", Buffers.read_list)
    _listen(ordered, "clear_range", Buffers.clear_list)
    _listen(value, "read", Buffers.read_value)
    _listen(value, "write", Buffers.write_value)
    _listen(value, "clear", Buffers.clear_value)
