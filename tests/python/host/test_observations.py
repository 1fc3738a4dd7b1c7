"""The judge is told when the user's code may act on the clock or on the outside, and only then."""

import re
import textwrap
from collections import defaultdict

import pytest

PROGRAM = """
import datetime, glob, logging, os, random, sched, socket, sqlite3, subprocess, tempfile, time, uuid
from apache_beam.io.filesystems import FileSystems
from apache_beam.io.restriction_trackers import OffsetRange, OffsetRestrictionTracker
from apache_beam.io.watermark_estimators import ManualWatermarkEstimator, WalltimeWatermarkEstimator
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.transforms.userstate import TimerSpec, on_timer
from apache_beam.utils.timestamp import Duration, Timestamp

class One(beam.RestrictionProvider):
    def initial_restriction(self, element):
        return OffsetRange(0, 2)
    def create_tracker(self, restriction):
        return OffsetRestrictionTracker(restriction)
    def restriction_size(self, element, restriction):
        return restriction.size()

class Plain(beam.DoFn):
    def set(self, value):
        pass

class Timed(beam.DoFn):
    WAKE = TimerSpec("wake", beam.TimeDomain.REAL_TIME)
    @on_timer(WAKE)
    def wake(self):
        pass

class Handle(beam.DoFn):
    def setup(self):
        self.file = open(__file__)

def ticks():
    yield time.time()

p = beam.Pipeline()
one = p | beam.Create([("key", 1)])
def run(name, transform):
    one | f"{name}/Apart" >> beam.GroupByKey() | name >> transform
"""
DOFN = """
class {name}({base}):
    def process(self, element{parameters}):
{body}
run("{name}", beam.ParDo({name}()))
"""
PARAMETERS = {
    "timer.": ", timer=beam.DoFn.TimerParam(Timed.WAKE)",
    "tracker.": ", tracker=beam.DoFn.RestrictionParam(One())",
    "manual": ", manual=beam.DoFn.WatermarkEstimatorParam("
    "ManualWatermarkEstimator.default_provider())",
    "wall.": ", wall=beam.DoFn.WatermarkEstimatorParam("
    "WalltimeWatermarkEstimator.default_provider())",
}
DEFER = """
if tracker.try_claim(tracker.current_restriction().start):
    {}
"""

UNNOTICED = {
    "Nothing": "yield element",
    "Sleeps": "time.sleep(1)",
    "Yields": "yield beam.window.TimestampedValue({'at': -time.time() * 2}, Timestamp.now())",
    "Prints": "print(f'at {datetime.datetime.now().isoformat()}')",
    "Logs": "began = time.monotonic()\ntook = time.monotonic() - began\nlogging.error('%s', took)",
    "SetsTimer": "now = Timestamp.now()\nnow += 5\ntimer.set(now)",
    "Defers": DEFER.format("tracker.defer_remainder(Timestamp.of(int(time.time()) + 5))"),
    "DefersBySpan": DEFER.format("tracker.defer_remainder(Duration(5)); wall.current_watermark()"),
    "SetsWatermark": DEFER.format(
        "(manual\n     .set_watermark(Timestamp\n     .now())); tracker.defer_remainder()"
    ),
    "SetsGauge": "beam.metrics.Metrics.gauge('of', 'depth').set(3)",
    "Imports": "import colorsys",
}
CLOCK = {
    "Compares": "if time.time() > 0:\n    yield 1",
    "ComparesTimestamp": "yield Timestamp.now() > 0",
    "AsksTheHour": "if datetime.datetime.now().hour == 3:\n    yield 1",
    "AsksTheDay": "if datetime.date.today().weekday():\n    yield 1",
    "Formats": "if time.strftime('%H') == '03':\n    yield 1",
    "Keeps": "self.last = time.time()",
    "UsesTwice": "now = time.time()\nyield now\nlater = now + 1\nassert later",
    "SleepsByIt": "time.sleep(60 - time.time() % 60)",
    "SharesALine": "yield time.time(), time.time() > 0",
    "SetsNoTimer": "self.set(time.time())",
    "Captures": "now = time.time()\nif (lambda: now)():\n    yield 1",
    "Exports": "global NOW\nNOW = time.time()",
    "Appends": "rows = element[1]\nrows += [time.time()]",
    "YieldsToItself": "for now in ticks():\n    assert now",
    "Schedules": "yield sched.scheduler().enter(1, 0, print).priority",
}
OUTSIDE = {
    "Opens": "open(__file__).close()",
    "Stats": "os.stat(__file__)",
    "AsksIfExists": "os.path.exists('flag')",
    "AsksBeam": "FileSystems.exists('flag')",
    "Lists": "os.listdir()",
    "Globs": "glob.glob('*.flag')",
    "MakesSocket": "socket.socket(socket.AF_UNIX).close()",
    "Queries": "sqlite3.connect(':memory:').close()",
    "Starts": "subprocess.run(['true'])",
    "Draws": "random.random()",
    "Names": "uuid.uuid4()",
}
REPEATED = {
    "Polls": "for _ in range(3):\n    assert time.time() < time.time()\n    time.sleep(1)",
    "Tails": "for _ in range(2):\n    self.file.read()\n    time.sleep(1)",
}
BEAMS_OWN = """
run("Batches", beam.BatchElements())
run("Writes", beam.io.WriteToText(tempfile.mkdtemp() + "/out"))
p | "Ticks" >> PeriodicImpulse(time.time(), time.time() + 5, 1)
p.run()
"""


def dofn(name, body):
    return DOFN.format(
        name=name,
        base="Timed" if "timer." in body else "Handle" if "self.file" in body else "Plain",
        parameters="".join(text for use, text in PARAMETERS.items() if use in body),
        body=textwrap.indent(body, " " * 8),
    )


@pytest.fixture(scope="module")
def told(shared_workspace):
    """For each transform of the program, what the judge was told, in order."""
    bodies = UNNOTICED | CLOCK | OUTSIDE | REPEATED
    text = PROGRAM + "".join(dofn(*each) for each in bodies.items()) + BEAMS_OWN
    run = shared_workspace.lowtide("run", shared_workspace.write("job.py", text), "--record", "r")
    assert run["verdict"] == "ok", run
    replay = shared_workspace.python("-m", "lowtide", "replay", "r", "--events")
    assert replay.returncode == 0, replay.stdout[-2000:]
    activities = defaultdict(list)
    for name, activity in re.findall(r": (\w+).*: the user's code: read-(\w+)", replay.stdout):
        activities[name].append(activity)
    return activities


def test_what_cannot_steer_the_users_code_is_not_told(told):
    assert set(told) - {*CLOCK, *OUTSIDE, *REPEATED} == set()


@pytest.mark.parametrize("name", CLOCK)
def test_a_reading_that_may_steer_is_told(told, name):
    assert told[name] == ["clock"]


@pytest.mark.parametrize("name", OUTSIDE)
def test_a_use_of_the_outside_is_told(told, name):
    assert told[name] == ["outside"]


def test_each_is_told_once_between_sleeps(told):
    assert told["Polls"] == ["clock"] * 3
    assert told["Tails"] == ["outside"] * 3  # The file was opened before the first.
