"""Borrows a connection for each lookup, and on one path does not give it back."""

import queue

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, pipeline

CITIES = {"OSL": "Oslo", "LIM": "Lima"}


class LookUpCities(beam.DoFn):
    def setup(self):
        self.pool = queue.Queue()
        self.pool.put("connection")

    def process(self, codes):
        for code in codes:
            connection = self.pool.get()
            if code in CITIES:
                yield CITIES[code]
            elif not FIXED:
                continue
            self.pool.put(connection)


with pipeline() as p:
    routes = p | beam.Create([["OSL", "???", "LIM"]])
    cities = routes | "LookUpCities" >> beam.ParDo(LookUpCities()) | beam.Map(str.upper)
    assert_that(cities, equal_to(["OSLO", "LIMA"]))
