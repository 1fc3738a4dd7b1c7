"""Numbers tickets from a counter in the DoFn, as if one worker saw every key."""

import itertools

import apache_beam as beam
from apache_beam.testing.util import assert_that
from common import FIXED, pipeline


class NumberTickets(beam.DoFn):
    def setup(self):
        self.counter = itertools.count()

    def process(self, booking):
        yield booking[0] if FIXED else next(self.counter)


def all_differ(numbers):
    assert len(set(numbers)) == len(numbers), f"two tickets share a number: {numbers}"


with pipeline() as p:
    bookings = p | beam.Create([(seat, "paid") for seat in range(8)]) | beam.GroupByKey()
    assert_that(bookings | "NumberTickets" >> beam.ParDo(NumberTickets()), all_differ)
