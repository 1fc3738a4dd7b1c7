"""Closes an auction on a timer, as if the timer fired before any later bid could arrive."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import userstate
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.transforms.timeutil import TimeDomain
from apache_beam.utils.timestamp import Timestamp
from common import FIXED, pipeline

OPENS = Timestamp(int(Timestamp.now()) + 1)
CLOSES = OPENS + 25


class CountBids(beam.DoFn):
    BIDS = userstate.CombiningValueStateSpec("bids", sum)
    CLOSE = userstate.TimerSpec("close", TimeDomain.WATERMARK)

    def process(
        self,
        _,
        placed=beam.DoFn.TimestampParam,
        bids=beam.DoFn.StateParam(BIDS),
        close=beam.DoFn.TimerParam(CLOSE),
    ):
        if placed < CLOSES:
            close.set(CLOSES)
        if placed < CLOSES or not FIXED:
            bids.add(1)

    @userstate.on_timer(CLOSE)
    def announce(self, bids=beam.DoFn.StateParam(BIDS)):
        yield bids.read()


with pipeline(streaming=True) as p:
    bids = p | PeriodicImpulse(OPENS, OPENS + 50, 10) | beam.WithKeys("lot")
    assert_that(bids | "CountBids" >> beam.ParDo(CountBids()), equal_to([3]))
