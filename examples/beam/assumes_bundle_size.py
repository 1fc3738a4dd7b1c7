"""Pairs up socks within a bundle, as if both of a pair were sure to share one."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, pipeline


class PairSocks(beam.DoFn):
    def start_bundle(self):
        self.single = set()

    def process(self, element):
        colour, socks = element
        for _ in socks:
            if colour in self.single:
                yield colour
            self.single ^= {colour}


with pipeline() as p:
    socks = p | beam.Create([("red", "left"), ("red", "right"), ("tan", "left"), ("tan", "right")])
    socks |= beam.GroupByKey() if FIXED else beam.MapTuple(lambda colour, foot: (colour, [foot]))
    assert_that(socks | "PairSocks" >> beam.ParDo(PairSocks()), equal_to(["red", "tan"]))
