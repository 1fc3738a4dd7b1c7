"""Fails in every run. The recording beside it was made by release 0.1.0, and stays as it is."""

import apache_beam as beam


class Price(beam.DoFn):
    def process(self, total):
        yield {"rum": 9}[total[0]] * total[1]


with beam.Pipeline() as p:
    totals = p | beam.Create([("tea", 1), ("tea", 2)]) | "Total" >> beam.CombinePerKey(sum)
    _ = totals | "Price" >> beam.ParDo(Price())
