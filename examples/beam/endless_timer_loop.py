"""Sends each device an hourly heartbeat. The timer sets itself again even once input has ended."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, is_not_empty
from apache_beam.transforms import userstate
from apache_beam.transforms.timeutil import TimeDomain
from common import FIXED, pipeline

HOUR = 3600
END_OF_SHIFT = 8 * HOUR


class Heartbeat(beam.DoFn):
    BEAT = userstate.TimerSpec("beat", TimeDomain.WATERMARK)

    def process(self, login, beat=beam.DoFn.TimerParam(BEAT)):
        beat.set(login[1] + HOUR)

    @userstate.on_timer(BEAT)
    def send(
        self,
        device=beam.DoFn.KeyParam,
        now=beam.DoFn.TimestampParam,
        beat=beam.DoFn.TimerParam(BEAT),
    ):
        yield device
        if not FIXED or now < END_OF_SHIFT:
            beat.set(now + HOUR)


with pipeline() as p:
    logins = p | beam.Create([("scanner", 0), ("printer", 600)])
    assert_that(logins | "Heartbeat" >> beam.ParDo(Heartbeat()), is_not_empty())
