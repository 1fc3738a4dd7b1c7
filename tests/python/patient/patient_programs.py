"""Writes, from a seed, a Beam program that is correct but takes from seconds to months.

Each goes round a loop about ROUNDS times, PERIOD seconds apart, and then checks its own result.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

_SHORTEST_SECONDS = 3
_LONGEST_SECONDS = 200 * 86_400

_HEAD = '''\
"""{kind}"""
import datetime, os, pathlib, random, tempfile, threading, time
import apache_beam as beam
from apache_beam.io.restriction_trackers import OffsetRange, OffsetRestrictionTracker
from apache_beam.io.watermark_estimators import ManualWatermarkEstimator
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.userstate import ReadModifyWriteStateSpec, TimerSpec, on_timer
from apache_beam.utils.timestamp import Duration, Timestamp

ROUNDS, PERIOD = {rounds}, {period}
SPAN, START = ROUNDS * PERIOD, time.time()
FILE = os.path.join(tempfile.gettempdir(), "file")

class Range(beam.RestrictionProvider):
    def initial_restriction(self, end):
        return OffsetRange(0, end)
    def create_tracker(self, restriction):
        return OffsetRestrictionTracker(restriction)
    def restriction_size(self, end, restriction):
        return restriction.size()
    def truncate(self, end, restriction):
        return None

def count_in_file():
    with open(FILE, "a") as file:
        file.write(".")
        return file.tell()

def in_time():
    assert time.time() < START + SPAN * 1.005 + 3 * PERIOD + 6 * 3600, "the deadline has passed"
    return True

def mark(_):
    beam.metrics.Metrics.counter("test", "marks").inc()

def marks():
    return sum(each.committed for each in job.metrics().query()["counters"])
'''
_RUN = """
p = beam.Pipeline(options=PipelineOptions([], streaming={streaming}))
p | beam.Create({elements}){upstream} | "Patient" >> beam.ParDo(Patient()) | beam.Map(mark)
job = p.run()
"""

#: What a poll waits for.
_CONDITIONS = {
    "a moment": "time.time() >= START + SPAN",
    "a timestamp": "Timestamp.now() >= Timestamp(START + SPAN)",
    "a date": "datetime.datetime.now() >= datetime.datetime.fromtimestamp(START + SPAN)",
    "a time slot": "(time.time() - START) % (SPAN + 4 * PERIOD + 60) >= SPAN",
    "a moment before a deadline": "in_time() and time.time() >= START + SPAN",
    "a count in a file": "count_in_file() >= ROUNDS",
    "luck": "random.random() < 1 / ROUNDS",
}
_DELAYS = {
    "evenly": "PERIOD",
    "with jitter": "PERIOD * random.uniform(0.5, 1.5)",
    "with back-off": "min(PERIOD, max(time.time() - START, PERIOD / 100))",
}

_BY_SLEEP = """
class Patient(beam.DoFn):
    def process(self, element):
        tries = 0
        while not ({condition}):
            tries += 1
            {sleep}({delay})
        yield element
"""
_BY_RESIDUAL = """
class Patient(beam.DoFn):
    {decorator}
    def process(self, end, tracker=beam.DoFn.RestrictionParam(Range())):
        if not ({condition}):
            tracker.defer_remainder({resume})
        elif tracker.try_claim(0):
            yield end
"""
_BY_TIMER = """
class Patient(beam.DoFn):
    POLL = TimerSpec("poll", beam.TimeDomain.REAL_TIME)
    TRIES = ReadModifyWriteStateSpec("tries", beam.coders.VarIntCoder())
    def process(self, element, poll=beam.DoFn.TimerParam(POLL)):
        poll.set(Timestamp.now() + PERIOD)
    @on_timer(POLL)
    def ask(self, poll=beam.DoFn.TimerParam(POLL), state=beam.DoFn.StateParam(TRIES)):
        {count}
        if {condition}:
            yield 1
        else:
            poll.set(Timestamp.now() + {delay})
"""
_OPEN_INPUT = """
class OpenInput(beam.DoFn):
    @beam.DoFn.unbounded_per_element()
    def process(self, end, tracker=beam.DoFn.RestrictionParam(Range())):
        if tracker.current_restriction().start == 0 and tracker.try_claim(0):
            yield "key", 1
        tracker.defer_remainder(Duration(SPAN))
"""
_RATE_LIMITED = """
class Patient(beam.DoFn):
    def setup(self):
        self.next_call = 0
    def process(self, calls):
        for call in range(calls):
            {wait}
            if {emits}:
                yield call
"""
_WAITS_OF_A_CALL = {
    "a sleep": "time.sleep(PERIOD)",
    "the clock": "time.sleep(max(0, self.next_call - time.time())); "
    "self.next_call = time.time() + PERIOD",
}
_OPEN_RANGE = """
class Patient(beam.DoFn):
    {decorator}
    def process(
        self,
        end,
        tracker=beam.DoFn.RestrictionParam(Range()),
        watermark=beam.DoFn.WatermarkEstimatorParam(ManualWatermarkEstimator.default_provider()),
    ):
        position = tracker.current_restriction().start
        while {goes_on}:
            if not tracker.try_claim(position):
                return
            if position >= ROUNDS - 1 and position < ROUNDS + 2:
                yield position
            {watermark}
            position += 1
            {pause}
        tracker.try_claim(tracker.current_restriction().stop)
"""
_PAUSES = {
    "sleeps": "time.sleep(PERIOD)",
    "residuals": "tracker.defer_remainder(Duration(PERIOD)); return",
}
_UNBOUNDED = "@beam.DoFn.unbounded_per_element()"

#: How a program waits until its source has come to position ROUNDS, or for as long.
_WATCHES = {
    "sleeps until a mark": "while not marks():\n    time.sleep(PERIOD * {share})",
    "waits until a mark": "while not marks():\n    job.wait_until_finish(1000 * PERIOD * {share})",
    "spins until a mark": "while not marks():\n    pass",
    "sleeps once": "time.sleep(SPAN)",
    "sleeps many times": "for _ in range(ROUNDS):\n    time.sleep(PERIOD)",
    "waits on an event": "threading.Event().wait(SPAN)",
}
_STOPS = {
    "drains": 'job.drain()\nassert job.wait_until_finish() == "DRAINED"\n',
    "cancels": 'job.cancel()\nassert job.state == "CANCELLED"\n',
}


@dataclass(frozen=True)
class Program:
    kind: str
    rounds: int
    source: str


#: A family gives its kind in words, and the rest of the program.
_Family = Callable[[random.Random], tuple[str, str]]


def _pick(draw: random.Random, options: dict[str, str]) -> tuple[str, str]:
    return draw.choice(list(options.items()))


def _run(draw: random.Random, elements: str, streaming: bool = False, upstream: str = "") -> str:
    return _RUN.format(
        streaming=streaming or draw.random() < 0.5, elements=elements, upstream=upstream
    )


def _expect(marks: str, end: str = "job.wait_until_finish()") -> str:
    """The file is removed, or `lowtide run` would keep its folder."""
    return f"{end}\npathlib.Path(FILE).unlink(True)\nassert marks() {marks}, marks()\n"


def _poll_by_sleep(draw: random.Random) -> tuple[str, str]:
    goal, condition = _pick(draw, {**_CONDITIONS, "a count": "tries >= ROUNDS"})
    pace, delay = _pick(draw, {**_DELAYS, "doubling": "PERIOD / 2 ** max(0, 8 - tries)"})
    sleep = draw.choice(["time.sleep", "time.sleep", "threading.Event().wait"])
    dofn = _BY_SLEEP.format(condition=condition, delay=delay, sleep=sleep)
    return f"polls by sleep, {pace}, for {goal}", dofn + _run(draw, "[1]") + _expect("== 1")


def _poll_by_residual(draw: random.Random) -> tuple[str, str]:
    goal, condition = _pick(draw, {**_CONDITIONS, "the program's file": "os.path.exists(FILE)"})
    pace, delay = _pick(draw, _DELAYS)
    fed = "exists" in condition
    unbounded = fed or draw.random() < 0.5
    dofn = _BY_RESIDUAL.format(
        decorator=_UNBOUNDED if unbounded else "",
        condition=condition,
        resume=draw.choice([f"Duration({delay})", f"Timestamp.now() + {delay}"]),
    )
    feed = "time.sleep(SPAN)\npathlib.Path(FILE).touch()\n" if fed else ""
    source = dofn + _run(draw, "[1]", streaming=unbounded) + feed + _expect("== 1")
    return f"polls by residual, {pace}, for {goal}", source


def _poll_by_timer(draw: random.Random) -> tuple[str, str]:
    goal, condition = _pick(draw, {**_CONDITIONS, "a count in state": "state.read() >= ROUNDS"})
    pace, delay = _pick(draw, _DELAYS)
    count = "state.write((state.read() or 0) + 1)" if "state" in condition else ""
    dofn = _BY_TIMER.format(count=count, condition=condition, delay=delay)
    kind = f"polls by timer, {pace}, for {goal}"
    if draw.random() < 0.05:  # A runner may discard such timers once the input has ended.
        run = _run(draw, '[("key", 1)]', streaming=True)
        return f"{kind}, after its input's end", dofn + run + _expect("<= 1")
    run = _run(draw, "[2]", streaming=True, upstream=" | beam.ParDo(OpenInput())")
    watch = "while not marks():\n    time.sleep(SPAN / 3)\njob.cancel()"
    return kind, _OPEN_INPUT + dofn + run + _expect("== 1", end=watch)


def _rate_limited(draw: random.Random) -> tuple[str, str]:
    limit, wait = _pick(draw, _WAITS_OF_A_CALL)
    shape, elements, emits, marks = draw.choice(
        [
            ("for each element", "[1] * ROUNDS", "True", "ROUNDS"),
            ("for each element, in silence", "[1] * ROUNDS", "False", "0"),
            ("for each page", "[ROUNDS]", "True", "ROUNDS"),
            ("for each page, in silence", "[ROUNDS]", "call == calls - 1", "1"),
        ]
    )
    dofn = _RATE_LIMITED.format(wait=wait, emits=emits)
    source = dofn + _run(draw, elements) + _expect(f"== {marks}")
    return f"calls a service {shape}, limited by {limit}", source


def _source(draw: random.Random, goes_on: str, pause: str, unbounded: bool) -> str:
    stamp = "watermark.set_watermark(Timestamp(START + position * PERIOD))"
    dofn = _OPEN_RANGE.format(
        decorator=_UNBOUNDED if unbounded else "",
        goes_on=goes_on,
        watermark=draw.choice(["", stamp]),
        pause=pause,
    )
    return dofn + _run(draw, f"[{draw.choice(['2**63 - 1', '10**12'])}]", streaming=unbounded)


def _open_range(draw: random.Random) -> tuple[str, str]:
    pace, pause = _pick(draw, _PAUSES)
    source = _source(draw, "position < ROUNDS", pause, unbounded=draw.random() < 0.7)
    return f"reads an open range to its own end, paced by {pace}", source + _expect("== 1")


def _watched(draw: random.Random) -> tuple[str, str]:
    habit, watch = _pick(draw, _WATCHES)
    order, stop = _pick(draw, _STOPS)
    watch = watch.format(share=draw.choice([0.1, 1, 10])) + "\n"
    if "mark" not in habit and draw.random() < 0.5:
        dofn = _BY_RESIDUAL.format(
            decorator=_UNBOUNDED, condition="False", resume="Duration(PERIOD)"
        )
        return f"{habit}, then {order} a silent source", dofn + _run(
            draw, "[1]", True
        ) + watch + stop
    pace, pause = _pick(draw, _PAUSES)
    source = _source(draw, "True", pause, unbounded=True) + watch + stop
    return f"{habit}, then {order} a source paced by {pace}", source


_FAMILIES: tuple[_Family, ...] = (
    _poll_by_sleep,
    _poll_by_residual,
    _poll_by_timer,
    _rate_limited,
    _open_range,
    _watched,
)
#: Few programs pass the judge's thresholds of 2,000, 20,000 and 100,000 rounds, as rounds are
#: costly: one in so many seeds, with these rounds. A sleep costs far less than a bundle.
_LONG_IN_BUNDLES = ((998, 103_000), (331, 21_000), (71, 2_600))
_LONG_IN_SLEEPS = ((73, 103_000), (29, 21_000), (11, 2_600))


def _log_uniform(draw: random.Random, least: float, most: float) -> float:
    return math.exp(draw.uniform(math.log(least), math.log(most)))


def generate(seed: int) -> Program:
    draw = random.Random(seed)
    family = _FAMILIES[seed % len(_FAMILIES)]
    long = _LONG_IN_SLEEPS if family is _poll_by_sleep else _LONG_IN_BUNDLES
    usual = round(_log_uniform(draw, 2, 400))
    rounds = next((rounds for one_in, rounds in long if (seed + 1) % one_in == 0), usual)
    period = max(round(_log_uniform(draw, _SHORTEST_SECONDS, _LONGEST_SECONDS) / rounds, 2), 0.01)
    kind, rest = family(draw)
    head = _HEAD.format(kind=kind, rounds=rounds, period=period)
    return Program(kind, rounds, head + rest)
