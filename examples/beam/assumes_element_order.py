"""Keeps each account's highest version in state, as if versions arrived in order."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import userstate
from apache_beam.transforms.timeutil import TimeDomain
from common import FIXED, pipeline


class KeepNewest(beam.DoFn):
    NEWEST = userstate.ReadModifyWriteStateSpec("newest", beam.coders.VarIntCoder())
    END = userstate.TimerSpec("end", TimeDomain.WATERMARK)

    def process(
        self,
        update,
        window=beam.DoFn.WindowParam,
        newest=beam.DoFn.StateParam(NEWEST),
        end=beam.DoFn.TimerParam(END),
    ):
        newest.write(max(update[1], newest.read() or 0) if FIXED else update[1])
        end.set(window.max_timestamp())

    @userstate.on_timer(END)
    def report(self, newest=beam.DoFn.StateParam(NEWEST)):
        yield newest.read()
        newest.clear()


with pipeline() as p:
    updates = p | beam.Create([("ada", version) for version in (1, 2, 3, 4)])
    assert_that(updates | "KeepNewest" >> beam.ParDo(KeepNewest()), equal_to([4]))
