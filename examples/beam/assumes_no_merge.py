"""Averages grades, with a merge that is wrong. A runner that never merges does not show it."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, pipeline


class Average(beam.CombineFn):
    def create_accumulator(self):
        return 0, 0

    def add_input(self, accumulator, grade):
        return accumulator[0] + grade, accumulator[1] + 1

    def merge_accumulators(self, accumulators):
        totals, counts = zip(*accumulators, strict=True)
        return sum(totals), sum(counts) if FIXED else max(counts)

    def extract_output(self, accumulator):
        return accumulator[0] / accumulator[1]


with pipeline() as p:
    grades = p | beam.Create([("maths", grade) for grade in (1, 2, 3, 10, 24)])
    assert_that(grades | "Average" >> beam.CombinePerKey(Average()), equal_to([("maths", 8)]))
