"""Packs parcels by fours. No timer flushes the last, partly filled crate."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import userstate
from apache_beam.transforms.timeutil import TimeDomain
from common import FIXED, pipeline


class PackCrates(beam.DoFn):
    CRATE = userstate.BagStateSpec("crate", beam.coders.VarIntCoder())
    LAST_CALL = userstate.TimerSpec("last_call", TimeDomain.WATERMARK)

    def process(
        self,
        parcel,
        window=beam.DoFn.WindowParam,
        crate=beam.DoFn.StateParam(CRATE),
        last_call=beam.DoFn.TimerParam(LAST_CALL),
    ):
        crate.add(parcel[1])
        if FIXED:
            last_call.set(window.max_timestamp())
        if len(list(crate.read())) == 4:
            yield from self.ship(crate)

    @userstate.on_timer(LAST_CALL)
    def ship(self, crate=beam.DoFn.StateParam(CRATE)):
        yield from list(crate.read())
        crate.clear()


with pipeline() as p:
    parcels = p | beam.Create([("depot", number) for number in range(10)])
    assert_that(parcels | "PackCrates" >> beam.ParDo(PackCrates()), equal_to(range(10)))
