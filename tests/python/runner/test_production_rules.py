"""Rules of Beam's model that production runners keep, and Beam's local runners do not."""

import time

import apache_beam as beam
import pytest
from apache_beam.io.iobase import RestrictionTracker
from apache_beam.io.restriction_trackers import OffsetRestrictionTracker
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import trigger, userstate, window
from apache_beam.transforms.timeutil import TimeDomain
from simulate import UpTo, always_passes, passes, program_of, simulate, sweep

from lowtide._native import UnsupportedError

SEEN = []


class FlushesAt(beam.DoFn):
    HELD = userstate.BagStateSpec("held", beam.coders.VarIntCoder())
    FLUSH = userstate.TimerSpec("flush", TimeDomain.WATERMARK)

    def __init__(self, second):
        self.second = second

    def process(
        self, pair, held=beam.DoFn.StateParam(HELD), flush=beam.DoFn.TimerParam(FLUSH), side=None
    ):
        held.add(pair[1])
        flush.set(self.second)

    @userstate.on_timer(FLUSH)
    def on_flush(self, held=beam.DoFn.StateParam(HELD)):
        yield "total", sum(held.read())
        held.clear()


def in_one_window(p, pairs):
    stamped = p | beam.Create(pairs) | beam.Map(lambda pair: window.TimestampedValue(pair, 1))
    return stamped | beam.WindowInto(window.FixedWindows(10))


def test_nothing_is_late_in_batch_mode():
    def build(p):
        # The totals are stamped past their window, and still wait when all upstream has ended.
        totals = in_one_window(p, [("a", 1), ("b", 2)]) | beam.ParDo(FlushesAt(10))
        slow = beam.pvalue.AsList(p | beam.Impulse() | "Wait" >> beam.Map(lambda _: time.sleep(1)))
        total = totals | "Again" >> beam.ParDo(FlushesAt(10), side=slow)
        assert_that(total, equal_to([("total", 3)]))

    always_passes(build, seeds=3)


@pytest.mark.parametrize(("second", "total"), [(10, 5), (11, 0)])
def test_state_lasts_until_just_after_its_window(second, total):
    def build(p):
        totals = in_one_window(p, [("k", 5)]) | beam.ParDo(FlushesAt(second))
        assert_that(totals, equal_to([("total", total)]))

    plain, *_ = always_passes(build, seeds=3, streaming=True)
    assert any("'held'" in note for note in plain.outcome.notes) == (total == 0)


def test_state_in_merging_windows_is_refused():
    def build(p):
        visits = p | beam.Create([("k", 1)]) | beam.WindowInto(window.Sessions(5))
        _ = visits | "Flush" >> beam.ParDo(FlushesAt(1))

    with pytest.raises(UnsupportedError, match="'Flush' has state or timers in merging windows"):
        program_of(build)


def fail_once(_, values):
    SEEN.append(list(values))
    if len(SEEN) == 1:
        raise ConnectionError


def test_a_retry_may_see_its_group_in_another_order():
    def build(p):
        _ = (
            p
            | beam.Create(("k", n) for n in range(6))
            | beam.GroupByKey()
            | beam.MapTuple(fail_once)
        )

    def differed():
        first, second, *_ = SEEN
        SEEN.clear()
        assert sorted(first) == sorted(second)
        return first != second

    SEEN.clear()
    assert any(differed() for _ in sweep(build, 60))


def reads_rules(view, expected, mode=trigger.AccumulationMode.DISCARDING, combine=False):
    script = Stream().advance_watermark_to(0, tag="orders")
    for rules in ([1], [2, 3]):
        script.add_elements(rules, tag="rules", event_timestamp=0)
        script.add_elements([None], tag="orders")

    def build(p):
        streams = p | script
        rules = streams["rules"] | beam.WindowInto(
            window.GlobalWindows(),
            trigger=trigger.Repeatedly(trigger.AfterCount(1)),
            accumulation_mode=mode,
        )
        if combine:
            rules |= beam.CombineGlobally(sum).without_defaults()
        assert_that(streams["orders"] | beam.Map(lambda _, it: it, view(rules)), equal_to(expected))

    return build


def test_a_triggered_side_input_holds_its_latest_firing():
    accumulating = trigger.AccumulationMode.ACCUMULATING
    passes(reads_rules(beam.pvalue.AsList, [[1], [2, 3]]))
    passes(reads_rules(beam.pvalue.AsList, [[1], [1, 2, 3]], accumulating))
    always_passes(reads_rules(beam.pvalue.AsList, [[1], [6]], accumulating, combine=True))


def test_in_production_the_sdk_keeps_a_global_side_input_unless_told_not_to():
    passes(program_of(reads_rules(beam.pvalue.AsList, [[1], [1]]), runner="DataflowRunner"))
    build = reads_rules(beam.pvalue.AsList, [[1], [2, 3]])
    experiments = ["disable_global_windowed_args_caching"]
    passes(program_of(build, runner="DataflowRunner", experiments=experiments))


def test_a_singleton_view_of_a_firing_with_two_elements_fails():
    ended = simulate(reads_rules(beam.pvalue.AsSingleton, [1, 3]))
    assert "accessed as a singleton" in ended.outcome.blame[0].detail


class NeverSplits(OffsetRestrictionTracker):
    try_split = RestrictionTracker.try_split
    current_progress = RestrictionTracker.current_progress


class Unsplittable(UpTo):
    def create_tracker(self, restriction):
        return NeverSplits(restriction)


class ReadsSlowly(beam.DoFn):
    def process(
        self, _, _window=beam.DoFn.WindowParam, tracker=beam.DoFn.RestrictionParam(Unsplittable())
    ):
        offset = 0
        while tracker.try_claim(offset):
            time.sleep(4)
            yield offset
            offset += 1


def test_a_tracker_that_cannot_split_is_read_whole():
    always_passes(
        lambda p: assert_that(p | beam.Create([5]) | beam.ParDo(ReadsSlowly()), equal_to(range(5))),
        seeds=3,
    )


class WaitsADay(beam.DoFn):
    LOOK = userstate.TimerSpec("look", TimeDomain.REAL_TIME)

    def process(self, _, look=beam.DoFn.TimerParam(LOOK)):
        look.set(86_400)

    @userstate.on_timer(LOOK)
    def on_look(self, look=beam.DoFn.TimerParam(LOOK)):
        yield time.time() >= 86_400
        if time.time() < 86_400:
            look.set(86_400)


def test_the_clock_runs_on_while_timers_fire_early_at_the_end():
    def build(p):
        assert_that(p | beam.Create([("k", 0)]) | beam.ParDo(WaitsADay()), equal_to([False, True]))

    passes(program_of(build, runner="FlinkRunner"))
