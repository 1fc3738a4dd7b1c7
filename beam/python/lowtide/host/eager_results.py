"""The list that `[1, 2] | beam.Map(str)` gives: what committed bundles have produced.

Beam collects it by a side effect, which a retry repeats, and in a table by process id, which a fork
loses. Here each bundle keeps its own elements, and a counter tells whether it has committed.
"""

from __future__ import annotations

from typing import Any

from apache_beam import DoFn, ParDo
from apache_beam.metrics import Metrics, MetricsFilter
from apache_beam.transforms import ptransform

from lowtide.determinism import run_context

_NAMESPACE = "lowtide.eager"

_results: list[list[Any]] = []
#: Of each attempt that has finished: the number of its result, and its elements.
_bundles: list[tuple[int, list[Any]]] = []


class _Collect(DoFn):
    def __init__(self, result: int) -> None:
        self._result = result

    def start_bundle(self) -> None:
        self._elements: list[Any] = []

    def process(self, element):  # type: ignore[no-untyped-def] # Beam would check a type hint.
        self._elements.append(element)

    def finish_bundle(self) -> None:
        Metrics.counter(_NAMESPACE, str(len(_bundles))).inc()
        _bundles.append((self._result, self._elements))


def _fill_results(pipeline: Any) -> None:
    found = pipeline.lowtide_result.metrics().query(MetricsFilter().with_namespace(_NAMESPACE))
    for number in sorted(int(it.key.metric.name) for it in found["counters"] if it.committed):
        result, elements = _bundles[number]
        _results[result] += elements


def install() -> None:
    adder = ptransform._AddMaterializationTransforms
    materialize_as_beam_does = adder._materialize_transform

    def materialize(visitor: Any, pipeline: Any) -> Any:
        if run_context.data_seed is None:  # A recording of revision 1.
            return materialize_as_beam_does(visitor, pipeline)
        result = ptransform._allocate_materialized_result(pipeline)
        _results.append(result.elements)
        label = f"_MaterializeValues{result._result_id}"
        return label >> ParDo(_Collect(len(_results) - 1)), result

    adder._materialize_transform = materialize
    ptransform._release_materialized_pipeline = _fill_results
