"""The digests of some Beam programs. They change only with a correction of the runner's behaviour.

A change that only moves code must leave them alone. They use the draws of engine revision 1, so
that a change in what seeds draw leaves them alone too.
"""

import time

import apache_beam as beam
import pytest
from apache_beam.testing import test_stream
from apache_beam.transforms import trigger, userstate
from apache_beam.transforms.timeutil import TimeDomain
from simulate import UpTo, passes, program_of


class Count(beam.DoFn):
    def process(self, end, tracker=beam.DoFn.RestrictionParam(UpTo())):
        number = tracker.current_restriction().start
        while tracker.try_claim(number):
            time.sleep(0.5)
            yield number
            number += 1


class Buffer(beam.DoFn):
    HELD = userstate.BagStateSpec("held", beam.coders.VarIntCoder())
    END = userstate.TimerSpec("end", TimeDomain.WATERMARK)

    def process(
        self,
        pair,
        window=beam.DoFn.WindowParam,
        held=beam.DoFn.StateParam(HELD),
        end=beam.DoFn.TimerParam(END),
    ):
        held.add(pair[1])
        end.set(window.max_timestamp())

    @userstate.on_timer(END)
    def flush(self, held=beam.DoFn.StateParam(HELD)):
        yield sum(held.read())
        held.clear()


def readings():
    stream = test_stream.TestStream()
    for second in range(0, 40, 7):
        stream.advance_watermark_to(second)
        stream.add_elements([("a", second), ("b", 1)], event_timestamp=second)
        stream.advance_processing_time(3)
    return stream.advance_watermark_to_infinity()


def combine(p):
    p | beam.Create([(n % 3, n) for n in range(20)]) | beam.CombinePerKey(sum) | beam.Map(str)


def splittable(p):
    p | beam.Create([30, 7]) | beam.ParDo(Count()) | beam.Reshuffle() | beam.Map(str)


def state_and_timers(p):
    p | readings() | beam.WindowInto(beam.window.FixedWindows(10)) | beam.ParDo(Buffer())


def early_panes(p):
    windows = beam.WindowInto(
        beam.window.Sessions(10),
        trigger=trigger.AfterWatermark(early=trigger.AfterCount(2)),
        accumulation_mode=trigger.AccumulationMode.ACCUMULATING,
    )
    p | readings() | windows | beam.GroupByKey() | beam.MapTuple(lambda _, values: sorted(values))


def side_input(p):
    rates = p | "Rates" >> beam.Create([2, 3])
    amounts = p | "Amounts" >> beam.Create(range(5))
    amounts | beam.Map(lambda amount, each: amount * sum(each), beam.pvalue.AsIter(rates))


# The plain run, and seeds 1 and 2 with faults and variations.
PINNED = {
    combine: ["20c5a507d0f8c2bc", "32fbb750444d7f99", "f43715f0f2b68be2"],
    splittable: ["f829b694a8aa0fc9", "e683e5d254aa6897", "c6383d72d251ee2a"],
    state_and_timers: ["15d30a19492254be", "d3b6a76d21178ffb", "2b5eef57c5a5a3c2"],
    early_panes: ["6fa26e0886f767b5", "ea4a7a1e36e3a710", "801ea83bbf5e36f2"],
    side_input: ["af227aa2e45ccb29", "30aeffe1876e0f9a", "71676f2d945727a3"],
}


def digests_of(build):
    program = program_of(build)
    runs = [{}, {"seed": 1, "faults": True}, {"seed": 2, "faults": True}]
    return [f"{passes(program, revision=1, **spec).outcome.digest:016x}" for spec in runs]


@pytest.mark.parametrize("build", PINNED, ids=lambda build: build.__name__)
def test_a_program_has_its_pinned_digests(build):
    assert digests_of(build) == PINNED[build]
