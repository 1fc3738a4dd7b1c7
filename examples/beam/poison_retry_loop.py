"""Parses a queue of amounts. A message that does not parse is tried again for ever."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import userstate
from apache_beam.transforms.timeutil import TimeDomain
from apache_beam.utils.timestamp import Timestamp
from common import FIXED, pipeline


class ParseAmounts(beam.DoFn):
    MESSAGE = userstate.ReadModifyWriteStateSpec("message", beam.coders.StrUtf8Coder())
    RETRY = userstate.TimerSpec("retry", TimeDomain.REAL_TIME)

    def process(
        self, element, message=beam.DoFn.StateParam(MESSAGE), retry=beam.DoFn.TimerParam(RETRY)
    ):
        message.write(element[1])
        yield from self.attempt(message, retry)

    @userstate.on_timer(RETRY)
    def attempt(self, message=beam.DoFn.StateParam(MESSAGE), retry=beam.DoFn.TimerParam(RETRY)):
        if message.read().isdigit():
            yield int(message.read())
        elif not FIXED:
            retry.set(Timestamp.now() + 30)
            return
        message.clear()


with pipeline(streaming=True) as p:
    messages = p | beam.Create([("m1", "12"), ("m2", "twelve"), ("m3", "7")])
    assert_that(messages | "ParseAmounts" >> beam.ParDo(ParseAmounts()), equal_to([12, 7]))
