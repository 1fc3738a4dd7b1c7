"""Where Dataflow and Flink differ from each other, or from the run that is like neither."""

import time
import uuid

import apache_beam as beam
import pytest
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import trigger, userstate, window
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.transforms.timeutil import TimeDomain
from simulate import passes, program_of, simulate

WRITTEN = []


@pytest.mark.parametrize("lateness", [0, 30], ids=["on time", "closing"])
@pytest.mark.parametrize(
    ("runner", "sizes"), [(None, [1]), ("DataflowRunner", [1, 0]), ("FlinkRunner", [1, 0])]
)
def test_empty_panes(runner, sizes, lateness):
    script = Stream().add_elements([("k", 1)], event_timestamp=1).advance_watermark_to(11)
    windows = beam.WindowInto(
        window.FixedWindows(10),
        trigger=trigger.Repeatedly(trigger.AfterCount(1)),
        accumulation_mode=trigger.AccumulationMode.DISCARDING,
        allowed_lateness=lateness,
    )

    def build(p):
        panes = p | script | windows | beam.GroupByKey()
        assert_that(panes | beam.MapTuple(lambda _, values: len(list(values))), equal_to(sizes))

    passes(program_of(build, runner=runner))


def test_a_group_on_dataflow_has_no_length_and_the_failure_says_why():
    def build(p):
        groups = p | beam.Create([("k", 1)]) | beam.GroupByKey()
        _ = groups | "Size" >> beam.MapTuple(lambda _, values: len(values))

    assert not passes(program_of(build, runner="FlinkRunner")).outcome.notes
    outcome = simulate(program_of(build, runner="DataflowRunner")).outcome
    assert (outcome.verdict, outcome.blame[0].transform) == ("wrong", "Size")
    (note,) = outcome.notes
    assert "--like dataflow" in note
    assert "a group was only an iterable" in note


class Reminds(beam.DoFn):
    LATER = userstate.TimerSpec("later", TimeDomain.REAL_TIME)

    def process(self, _, later=beam.DoFn.TimerParam(LATER)):
        later.set(3600)

    @userstate.on_timer(LATER)
    def on_later(self):
        yield "on time" if time.time() >= 3600 else "early"


@pytest.mark.parametrize(
    ("runner", "streaming", "windows", "fired"),
    [
        ("DataflowRunner", False, window.GlobalWindows(), []),
        ("DataflowRunner", True, window.GlobalWindows(), ["on time"]),
        ("FlinkRunner", True, window.GlobalWindows(), ["early"]),
        ("DataflowRunner", True, window.FixedWindows(10), ["on time"]),
        ("FlinkRunner", True, window.FixedWindows(10), []),
    ],
)
def test_timers_at_the_end_and_in_expired_windows(runner, streaming, windows, fired):
    def build(p):
        pairs = p | beam.Impulse() | beam.Map(lambda _: window.TimestampedValue(("k", 0), 1))
        assert_that(pairs | beam.WindowInto(windows) | beam.ParDo(Reminds()), equal_to(fired))

    passes(program_of(build, runner=runner, streaming=streaming))


def write(row):
    WRITTEN.append(row)


def write_but_fail_once(row):
    write(row)
    if len(WRITTEN) == 1:
        raise ConnectionError


def identified(p):
    return p | beam.Impulse() | beam.Map(lambda _: ("k", uuid.uuid4().hex))


@pytest.mark.parametrize(("runner", "ids"), [("DataflowRunner", 1), ("FlinkRunner", 2)])
def test_whether_a_reshuffle_keeps_its_input_through_a_failure(runner, ids):
    def build(p):
        _ = identified(p) | beam.Reshuffle() | beam.Map(write_but_fail_once)

    WRITTEN.clear()
    passes(program_of(build, runner=runner))
    assert (len(WRITTEN), len(set(WRITTEN))) == (2, ids)


@pytest.mark.parametrize(("runner", "most_ids"), [("DataflowRunner", 1), ("FlinkRunner", 2)])
def test_whether_a_grouping_keeps_its_input_through_a_failure(runner, most_ids):
    def build(p):
        _ = identified(p) | beam.GroupByKey() | beam.MapTuple(lambda _, ids: write(*ids))

    def ids_written(seed):
        WRITTEN.clear()
        passes(program, seed=seed, vary=True)
        return len(set(WRITTEN))

    program = program_of(build, runner=runner)
    assert max(map(ids_written, range(40))) == most_ids


@pytest.mark.parametrize(("runner", "verdict"), [("DataflowRunner", "ok"), ("FlinkRunner", "hang")])
def test_whether_a_drain_ends_an_endless_restriction(runner, verdict):
    program = program_of(lambda p: p | PeriodicImpulse(0, fire_interval=60), runner=runner)
    assert simulate(program, drain_at="90s").outcome.verdict == verdict
