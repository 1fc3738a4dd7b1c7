"""A loop of timers is called a hang early only if nothing that could end it ever changes."""

import json
import textwrap

PROGRAM = """
import collections, itertools, random, time
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms import userstate
from apache_beam.utils.timestamp import Timestamp
import helper

LAST_ROUND = 700
START = time.time()
rounds = []

def counter():
    count = 0
    def step():
        nonlocal count
        count += 1
        return count
    return step

class Box:
    count = 0

class Slots:
    __slots__ = ("count",)

class Loop(beam.DoFn):
    WAKE = userstate.TimerSpec("wake", beam.TimeDomain.REAL_TIME)
    STOP = userstate.TimerSpec("stop", beam.TimeDomain.REAL_TIME)
    COUNT = userstate.ReadModifyWriteStateSpec("count", beam.coders.VarIntCoder())
    BAG = userstate.BagStateSpec("bag", beam.coders.VarIntCoder())

    def setup(self):
        self.count, self.step, self.nested = 0, counter(), {{"in": [Box()]}}
        {setup}

    def process(self, _, wake=beam.DoFn.TimerParam(WAKE), stop=beam.DoFn.TimerParam(STOP)):
        wake.set(Timestamp.now() + 1)
        {start}

    @userstate.on_timer(STOP)
    def on_stop(self, wake=beam.DoFn.TimerParam(WAKE)):
        wake.clear()

    @userstate.on_timer(WAKE)
    def on_wake(self, wake=beam.DoFn.TimerParam(WAKE), count=beam.DoFn.StateParam(COUNT),
                bag=beam.DoFn.StateParam(BAG){parameter}):
{body}
            wake.set(Timestamp.now() + 1)

with beam.Pipeline(options=PipelineOptions(streaming=True)) as p:
    p | beam.Create([("key", 1)]) | "Loop" >> beam.ParDo(Loop())
"""
ENDLESS = {
    "plain": {"body": "if True:"},
    "emitting": {"body": "yield time.time()\nif True:"},
    "same_write": {"body": "count.write(7)\nif count.read():"},
    "constant_memory": {"body": "if self.count < LAST_ROUND and helper.count == 0:"},
}
ENDING = {
    "attribute": {"body": "self.count += 1\nif self.count < LAST_ROUND:"},
    "nested": {"body": "box = self.nested['in'][0]\nbox.count += 1\nif box.count < LAST_ROUND:"},
    "closure": {"body": "if self.step() < LAST_ROUND:"},
    "global_list": {"body": "rounds.append(0)\nif len(rounds) < LAST_ROUND:"},
    "class_attribute": {"body": "Box.count += 1\nif Box.count < LAST_ROUND:"},
    "other_module": {"body": "helper.count += 1\nif helper.count < LAST_ROUND:"},
    "late_import": {"body": "import helper as late\nif late.step() < LAST_ROUND:"},
    "default": {"body": "seen.append(0)\nif len(seen) < LAST_ROUND:", "parameter": ", seen=[]"},
    "iterator": {
        "body": "if next(self.ids) < LAST_ROUND:",
        "setup": "self.ids = itertools.count()",
    },
    "slots": {
        "body": "self.slots.count += 1\nif self.slots.count < LAST_ROUND:",
        "setup": "self.slots = Slots(); self.slots.count = 0",
    },
    "value_state": {"body": "count.write((count.read() or 0) + 1)\nif count.read() < LAST_ROUND:"},
    "bag_state": {"body": "bag.add(1)\nif len(list(bag.read())) < LAST_ROUND:"},
    "clock": {"body": "if time.time() < START + LAST_ROUND:"},
    "chance": {"body": "if random.random() < 1 - 1 / 1500:"},
    "timestamp": {
        "body": "if at < START + LAST_ROUND:",
        "parameter": ", at=beam.DoFn.TimestampParam",
    },
    "second_timer": {"body": "if True:", "start": "stop.set(Timestamp.now() + LAST_ROUND)"},
}
HELPER = """
count = 0
def step():
    global count
    count += 1
    return count
"""


def run_each(workspace, cases):
    """With one import of Beam. A sweep would replace the instance that counts."""
    (workspace.folder / "helper.py").write_text(HELPER)
    script = "import lowtide.host.command as c\nc.fix_hash_order()\n"
    for name, parts in cases.items():
        filled = {"setup": "", "start": "", "parameter": "", **parts}
        filled["body"] = textwrap.indent(filled["body"], " " * 8)
        workspace.write(f"{name}.py", PROGRAM.format(**filled))
        script += f"print(c.run_command(['run', '{name}.py', '--json']), flush=True)\n"
    (workspace.folder / "each.py").write_text(script)
    lines = workspace.python("each.py").stdout.splitlines()
    return dict(zip(cases, map(json.loads, lines[::2]), strict=True))


def test_a_loop_that_changes_nothing_is_a_hang_after_a_few_hundred_rounds(workspace):
    for name, outcome in run_each(workspace, ENDLESS).items():
        assert (outcome["verdict"], outcome["blame"][0]["cause"]) == ("hang", "endless-timer-loop")
        assert "changes neither its state nor its memory" in outcome["evidence"][-1], name
        assert outcome["steps"] < 10_000, name


def test_a_loop_that_counts_its_way_to_an_end_is_left_to_end(workspace):
    outcomes = run_each(workspace, ENDING)
    assert {name: it["verdict"] for name, it in outcomes.items()} == dict.fromkeys(ENDING, "ok")
    assert min(outcome["elapsed_us"] for outcome in outcomes.values()) > 350_000_000
