"""The half of a lifted combine that comes after the shuffle."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.internal import pickler

from lowtide.runner.attempt import running_attempt


class MergeAccumulators(beam.DoFn):
    """Merges each group's accumulators in the tree that the model gives, and extracts."""

    def __init__(self, pickled_combine_fn: bytes) -> None:
        self._pickled_combine_fn = pickled_combine_fn

    def setup(self) -> None:
        self._fn = pickler.loads(self._pickled_combine_fn)
        self._fn.setup()

    def process(self, group: tuple[Any, list[Any]]) -> Iterator[tuple[Any, Any]]:
        key, accumulators = group[0], list(group[1])
        for call in running_attempt().bundle.merge_calls(len(accumulators)):
            parts = [
                self._fn.create_accumulator() if at is None else accumulators[at] for at in call
            ]
            accumulators.append(self._fn.merge_accumulators(parts))
        yield key, self._fn.extract_output(accumulators[-1])

    def teardown(self) -> None:
        self._fn.teardown()
