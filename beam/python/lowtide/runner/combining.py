"""The half of a lifted combine that comes after the shuffle."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.internal import pickler

from lowtide.runner.attempt import running_attempt

_ALL_AT_ONCE, _ONE_BY_ONE, _IN_PAIRS, _WITH_AN_EMPTY_ONE = _SHAPES = range(4)


class MergeAccumulators(beam.DoFn):
    """Merges each group's accumulators in a tree whose shape varies by bundle, and extracts."""

    def __init__(self, pickled_combine_fn: bytes) -> None:
        self._pickled_combine_fn = pickled_combine_fn

    def setup(self) -> None:
        self._fn = pickler.loads(self._pickled_combine_fn)
        self._fn.setup()

    def start_bundle(self) -> None:
        self._shape = running_attempt().bundle.choose("merge-tree", len(_SHAPES))

    def process(self, group: tuple[Any, list[Any]]) -> Iterator[tuple[Any, Any]]:
        key, accumulators = group
        yield key, self._fn.extract_output(self._merge(accumulators))

    def teardown(self) -> None:
        self._fn.teardown()

    def _merge(self, parts: list[Any]) -> Any:
        merge = self._fn.merge_accumulators
        if self._shape == _WITH_AN_EMPTY_ONE or not parts:
            return merge([self._fn.create_accumulator(), *parts])
        if self._shape == _ALL_AT_ONCE:
            return merge(parts)
        if self._shape == _ONE_BY_ONE:
            merged = parts[0]
            for part in parts[1:]:
                merged = merge([merged, part])
            return merged
        while len(parts) > 1:
            parts = [merge(parts[index : index + 2]) for index in range(0, len(parts), 2)]
        return parts[0]
