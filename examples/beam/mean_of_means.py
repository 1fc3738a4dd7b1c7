"""A runner may apply a combining function to its own results, and a mean of means is no mean."""

import statistics

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, pipeline


def mean(depths):
    return statistics.fmean(list(depths) or [0])


with pipeline() as p:
    soundings = p | beam.Create([("harbour", metres) for metres in (2, 3, 4, 6, 20)])
    combine = beam.combiners.MeanCombineFn() if FIXED else mean
    depths = soundings | "MeanDepth" >> beam.CombinePerKey(combine)
    assert_that(depths, equal_to([("harbour", 7.0)]))
