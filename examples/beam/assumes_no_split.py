"""Reads a table with a header, and takes the first row of every restriction for that header."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, Offsets, pipeline

ROWS = ["name", "ash", "birch", "cedar", "elm", "fir"]


class ReadTable(beam.DoFn):
    def process(self, _, tracker=beam.DoFn.RestrictionParam(Offsets(len(ROWS)))):
        row = tracker.current_restriction().start
        header = 0 if FIXED else row
        while tracker.try_claim(row):
            if row != header:
                yield ROWS[row]
            row += 1


with pipeline() as p:
    names = p | beam.Create(["trees.csv"]) | "ReadTable" >> beam.ParDo(ReadTable())
    assert_that(names, equal_to(ROWS[1:]))
