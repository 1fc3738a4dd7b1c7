"""Looks at the elements of the user's collections as they are made, and changes none of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from apache_beam.coders import RowCoder

from lowtide.runner.element_text import UncomparableError, text_of
from lowtide.runner.program import Program
from lowtide.runner.records import GLOBAL_WINDOW, GLOBAL_WINDOW_END, millis

if TYPE_CHECKING:
    from lowtide._native import Bundle, Job, Sighting, Simulation

# A collection is left out once it has more elements than these, and `_PER_BUNDLE` for each bundle.
# A bundle costs as much as looking at many elements, so a stream of small ones is never left out.
_MOST_ELEMENTS = 2_000
_MOST_RESULTS = 20_000
_PER_BUNDLE = 8
#: The Python SDK takes the last timestamp of a window to be just before its end.
_END_US = (GLOBAL_WINDOW_END - 1) * 1000

Tap = Callable[[Any], None]


def _converts(coder: Any) -> bool:
    """Whether a value may come out of it with another type, as a dataclass may of a schema's."""
    return isinstance(coder, RowCoder) or any(map(_converts, coder._get_component_coders()))


class Taps:
    """Those of one job. An instance gives them the list in which its bundle's elements wait."""

    def __init__(self, program: Program, job: Job, simulation: Simulation) -> None:
        self._program = program
        self._job = job
        self._results = simulation.warnings.results
        self.collections = job.user_collections()
        #: How many more elements each collection that is still looked at may have.
        self._allowed = {
            name: _MOST_RESULTS if is_result else _MOST_ELEMENTS
            for name, (number, is_result, _) in self.collections.items()
            if simulation.inspects_elements and self._results.wants(number)
        }
        #: Those that the plain run could compare, and so are small.
        self.small = frozenset(self._allowed)
        self._names = {number: name for name, (number, _, _) in self.collections.items()}

    def of(self, collection: str, seen: list[Sighting]) -> list[Tap]:
        taps = [self._element_tap(collection, seen)] if collection in self._allowed else []
        number, _, before_windowing = self.collections.get(collection, (0, False, False))
        return [*taps, self._timestamp_tap(number)] if before_windowing else taps

    def hand_over(self, seen: list[Sighting], bundle: Bundle) -> None:
        if not seen:
            return
        for number in {each[0] for each in seen}:
            if self._names[number] in self._allowed:
                self._allowed[self._names[number]] += _PER_BUNDLE
        bundle.saw(seen)
        seen.clear()

    def _element_tap(self, collection: str, seen: list[Sighting]) -> Tap:
        number, allowed = self.collections[collection][0], self._allowed
        windows = self._program.codec(collection).windows
        coder = self._program.factory.windowed_coder(collection).wrapped_value_coder
        converts = _converts(coder)

        def text_as_shuffled(value: Any) -> str:
            text = text_of(value)  # It refuses a generator, which the coder would use up.
            try:
                return text_of(coder.decode(coder.encode(value))) if converts else text
            except Exception:
                return text  # A wrong type hint does no harm while its step is fused.

        def tap(element: Any) -> None:
            if collection not in allowed:
                return
            try:
                text = text_as_shuffled(element.value).encode(errors="backslashreplace")
                allowed[collection] -= 1 + len(text) // 1000
                if allowed[collection] < 0:
                    raise UncomparableError("it has too many elements")
                time_ms = millis(element.timestamp_micros)
                for each in element.windows:
                    window = GLOBAL_WINDOW if windows.is_global else windows.encode(each)
                    seen.append((number, window, time_ms, text))
            except Exception as error:
                known = isinstance(error, UncomparableError)
                self._results.leave_out(number, str(error) if known else "it cannot be encoded")
                del allowed[collection]

        return tap

    def _timestamp_tap(self, number: int) -> Tap:
        def tap(element: Any) -> None:
            if element.timestamp_micros >= _END_US:
                self._job.saw_end_of_global_window(number)

        return tap
