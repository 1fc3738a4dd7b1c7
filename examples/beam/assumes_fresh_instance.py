"""Sums each bundle, but starts from 0 only when the DoFn is set up, and not for each bundle."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import GlobalWindows
from common import FIXED, pipeline


class SumBundle(beam.DoFn):
    def setup(self):
        self.total = 0

    def start_bundle(self):
        if FIXED:
            self.total = 0

    def process(self, amount):
        self.total += amount

    def finish_bundle(self):
        yield GlobalWindows.windowed_value(self.total)


with pipeline() as p:
    subtotals = p | beam.Create(range(1, 11)) | "SumBundle" >> beam.ParDo(SumBundle())
    assert_that(subtotals | beam.CombineGlobally(sum), equal_to([55]))
