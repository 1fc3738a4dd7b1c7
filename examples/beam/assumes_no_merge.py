"""Averages grades with a function that also gets its own partial results to average."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, pipeline


def average(grades):
    grades = list(grades)
    return sum(grades) / len(grades) if grades else 0


with pipeline() as p:
    grades = p | beam.Create([("maths", grade) for grade in (1, 2, 3, 10, 24)])
    combine = beam.combiners.MeanCombineFn() if FIXED else average
    assert_that(grades | "Average" >> beam.CombinePerKey(combine), equal_to([("maths", 8)]))
