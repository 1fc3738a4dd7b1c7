"""The features of Beam's model, and the bugs that a runner's freedoms bring out."""

import sys
import time

import apache_beam as beam
import pytest
from apache_beam.io.restriction_trackers import OffsetRestrictionTracker
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import trigger, userstate, window
from apache_beam.transforms.timeutil import TimeDomain
from apache_beam.utils.timestamp import Timestamp
from simulate import UpTo, always_passes, passes, simulate, sweep


def only_some_seeds_fail(build, seeds=100):
    passes(build)
    assert any(run.outcome.verdict == "wrong" for run in sweep(build, seeds))


class Offsets(beam.DoFn):
    def __init__(self, heeds_claims=True):
        self.heeds_claims = heeds_claims

    def process(self, stop, tracker=beam.DoFn.RestrictionParam(UpTo())):
        offsets = tracker.current_restriction()
        for offset in range(offsets.start, offsets.stop):
            if not tracker.try_claim(offset) and self.heeds_claims:
                return
            time.sleep(1)
            yield offset


def reads_offsets(dofn):
    return lambda p: assert_that(p | beam.Create([8]) | beam.ParDo(dofn), equal_to(range(8)))


def test_a_restriction_is_read_once_however_it_is_split():
    always_passes(reads_offsets(Offsets()), seeds=20)


def test_a_dofn_that_ignores_a_refused_claim_is_caught():
    only_some_seeds_fail(reads_offsets(Offsets(heeds_claims=False)))


class EndlessTracker(OffsetRestrictionTracker):
    def is_bounded(self):
        return False


class Endless(UpTo):
    def create_tracker(self, restriction):
        return EndlessTracker(restriction)


class PollsWithoutReturning(beam.DoFn):
    @beam.DoFn.unbounded_per_element()
    def process(self, stop, tracker=beam.DoFn.RestrictionParam(Endless())):
        offset = tracker.current_restriction().start
        while tracker.try_claim(offset):
            yield offset
            offset += 1
            time.sleep(1)


def test_a_drain_checkpoints_and_drops_a_restriction_that_never_returns():
    def build(p):
        offsets = p | beam.Create([sys.maxsize]) | beam.ParDo(PollsWithoutReturning())
        assert_that(offsets, equal_to(range(25)))

    assert passes(build, drain_at="24500ms").outcome.state == "DRAINED"


class Total(beam.CombineFn):
    def create_accumulator(self):
        return 0

    def add_input(self, total, number):
        return total + number

    def merge_accumulators(self, totals):
        return sum(totals)

    def extract_output(self, total):
        return total


class MergesOnlyTwo(Total):
    def merge_accumulators(self, totals):
        return sum(list(totals)[:2])


class StartsAtOne(Total):
    def create_accumulator(self):
        return 1


def sums(combine_fn, expected):
    pairs = [("k", number) for number in range(1, 6)]
    return lambda p: assert_that(
        p | beam.Create(pairs) | beam.CombinePerKey(combine_fn), equal_to([("k", expected)])
    )


def test_a_sound_combiner_survives_lifting_and_any_merge_tree():
    always_passes(sums(Total(), 15), seeds=20)


class MergesOne(Total):
    def merge_accumulators(self, totals):
        (total,) = totals
        return -total


def test_a_plain_run_combines_each_bundle_before_the_shuffle():
    passes(sums(MergesOne(), -15))


@pytest.mark.parametrize(("combine_fn", "expected"), [(MergesOnlyTwo(), 15), (StartsAtOne(), 16)])
def test_an_unsound_combiner_is_caught(combine_fn, expected):
    only_some_seeds_fail(sums(combine_fn, expected))


def test_a_dofn_that_only_works_when_fused_is_caught():
    def build(p):
        shared = p | beam.Impulse() | beam.FlatMap(lambda _: [[]] * 2)
        sizes = shared | beam.Map(lambda items: items.append(0) or len(items))
        assert_that(sizes, equal_to([1, 2]))

    only_some_seeds_fail(build)


class Countdown(beam.DoFn):
    TICK = userstate.TimerSpec("tick", TimeDomain.WATERMARK)
    LAST = userstate.TimerSpec("last", TimeDomain.WATERMARK)
    SEEN = userstate.BagStateSpec("seen", beam.coders.VarIntCoder())

    def process(self, _, tick=beam.DoFn.TimerParam(TICK), last=beam.DoFn.TimerParam(LAST)):
        last.set(10)
        tick.set(1)

    @userstate.on_timer(TICK)
    def on_tick(
        self,
        at=beam.DoFn.TimestampParam,
        tick=beam.DoFn.TimerParam(TICK),
        seen=beam.DoFn.StateParam(SEEN),
    ):
        seen.add(int(at))
        if at < 4:
            tick.set(at + 1)

    @userstate.on_timer(LAST)
    def on_last(self, seen=beam.DoFn.StateParam(SEEN)):
        yield list(seen.read())
        seen.clear()


def test_a_timer_set_by_a_timer_fires_before_a_later_one_that_was_already_due():
    always_passes(
        lambda p: assert_that(
            p | beam.Create([("k", 0)]) | beam.ParDo(Countdown()), equal_to([[1, 2, 3, 4]])
        )
    )


class CountsToWindowEnd(beam.DoFn):
    END = userstate.TimerSpec("end", TimeDomain.WATERMARK)
    COUNT = userstate.CombiningValueStateSpec("count", sum)

    def process(
        self,
        _,
        in_window=beam.DoFn.WindowParam,
        end=beam.DoFn.TimerParam(END),
        count=beam.DoFn.StateParam(COUNT),
    ):
        count.add(1)
        end.set(in_window.max_timestamp())

    @userstate.on_timer(END)
    def on_end(self, count=beam.DoFn.StateParam(COUNT)):
        yield count.read()


@pytest.mark.parametrize("windows", [window.GlobalWindows(), window.FixedWindows(10)])
def test_a_timer_at_the_end_of_a_window_waits_for_the_panes_stamped_there(windows):
    def build(p):
        pairs = p | beam.Create(range(12)) | beam.Map(lambda n: window.TimestampedValue((n, n), 1))
        panes = pairs | beam.WindowInto(windows) | beam.GroupByKey() | beam.WithKeys("all")
        assert_that(panes | beam.ParDo(CountsToWindowEnd()), equal_to([12]))

    always_passes(build, streaming=True)


def test_a_stateful_dofn_does_not_see_the_elements_of_an_expired_window():
    script = (
        Stream()
        .add_elements([("k", "on time")], event_timestamp=1)
        .advance_watermark_to(20)
        .add_elements([("k", "too late")], event_timestamp=2)
    )

    def build(p):
        windowed = p | script | beam.WindowInto(window.FixedWindows(10))
        assert_that(windowed | beam.ParDo(CountsToWindowEnd()), equal_to([1]))

    always_passes(build)


class Sorts(beam.DoFn):
    ITEMS = userstate.OrderedListStateSpec("items", beam.coders.StrUtf8Coder())

    def process(self, command, items=beam.DoFn.StateParam(ITEMS)):
        match command[1]:
            case ("add", at, item):
                items.add((Timestamp(at), item))
            case ("clear", start, end):
                items.clear_range(Timestamp(start), Timestamp(end))
            case ("read",):
                yield "".join(item for _, item in items.read())


def test_an_ordered_list_keeps_its_order_from_bundle_to_bundle():
    adds = [("add", at, item) for at, item in zip([3, -1, 2, 0], "dacb", strict=True)]
    script = Stream()
    for command in [*adds, ("read",), ("clear", 0, 3), ("read",)]:
        script.add_elements([("k", command)])
    passes(lambda p: assert_that(p | script | beam.ParDo(Sorts()), equal_to(["abcd", "ad"])))


def test_a_triggered_singleton_has_the_value_of_its_latest_firing():
    script = Stream().advance_watermark_to(0, tag="orders")
    for rate in (2, 3):
        script.add_elements([rate], tag="rates", event_timestamp=0).add_elements([10], tag="orders")

    def build(p):
        streams = p | script
        every_element = beam.WindowInto(
            window.FixedWindows(60),
            trigger=trigger.Repeatedly(trigger.AfterCount(1)),
            accumulation_mode=trigger.AccumulationMode.DISCARDING,
        )
        rate = streams["rates"] | every_element | beam.CombineGlobally(max).without_defaults()
        orders = streams["orders"] | "Minutes" >> beam.WindowInto(window.FixedWindows(60))
        prices = orders | beam.Map(lambda n, each: n * each, beam.pvalue.AsSingleton(rate))
        assert_that(prices, equal_to([20, 30]))

    passes(build)


class Unmergeable(window.Sessions):
    def merge(self, merge_context):
        raise LookupError("no merging today")

    def to_runner_api_parameter(self, context):
        return window.WindowFn.to_runner_api_parameter(self, context)


def test_an_error_in_a_window_merge_fails_the_grouping():
    def build(p):
        pairs = p | beam.Create([1, 2]) | beam.Map(lambda n: window.TimestampedValue(("k", n), n))
        _ = pairs | beam.WindowInto(Unmergeable(5)) | "Visits" >> beam.GroupByKey()

    (blame,) = simulate(build).outcome.blame
    assert blame.transform == "Visits"
    assert "LookupError: no merging today" in blame.detail
