"""Guided sweeps and checkpoints of Beam programs."""

STREAM = """
import os, sys, time
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.periodicsequence import PeriodicImpulse

def note(tick):
    with open(sys.argv[1], "a") as file:
        file.write("x")
    if int(tick) % 2:
        return 1
    return 0

with beam.Pipeline(options=PipelineOptions([], streaming=True)) as p:
    now = time.time()
    p | PeriodicImpulse(now, now + 80, 1) | "Note" >> beam.Map(note)
"""
# It fails if the runner replaces its instance late in the stream.
LATE_FAILURE = STREAM.replace(
    "with beam.Pipeline",
    """class Warm(beam.DoFn):
    is_cold = True
    def process(self, tick):
        if self.is_cold and os.path.getsize(sys.argv[1]) > 65 and tick > now + 65:
            raise OSError("too late to warm up")
        self.is_cold = False

open(sys.argv[1], "w").close()
with beam.Pipeline""",
).replace("beam.Map(note)", "beam.Map(lambda tick: (note(tick), tick)[1]) | beam.ParDo(Warm())")
RECORD = ["run", "job.py", "--faults", "--seed", "0", "--offline", "--record", "late.ltr"]


def test_bisect_forks_a_program_with_its_folder_and_finds_the_same_step(workspace):
    workspace.write("job.py", LATE_FAILURE)
    assert workspace.lowtide(*RECORD, "--", "{run_dir}/notes")["verdict"] == "wrong"
    bisect = ["bisect", "late.ltr", "--continuations", "3"]
    forked = workspace.lowtide(*bisect)
    assert forked["saved_steps"] > 0
    from_the_top = workspace.lowtide(*bisect, LOWTIDE_CHECKPOINTS="0")
    assert {**forked, "saved_steps": 0, "stderr": ""} == {**from_the_top, "stderr": ""}


def test_a_program_that_writes_outside_its_folder_is_run_from_the_top(workspace):
    workspace.write("job.py", LATE_FAILURE)
    assert workspace.lowtide(*RECORD, "--", "notes")["verdict"] == "wrong"
    found = workspace.lowtide("bisect", "late.ltr", "--continuations", "1")
    assert found["step"] > 1000
    assert found["saved_steps"] == 0


def test_a_guided_sweep_is_the_same_with_checkpoints_and_more_jobs(workspace):
    workspace.write("job.py", STREAM)
    words = ["sweep", "job.py", "--guided", "--seeds", "22"]
    forked = workspace.lowtide(*words, "--jobs", "2", "--", "{run_dir}/notes")
    assert forked["verdicts"] == {"ok": 22}
    plain = workspace.lowtide(
        *words, "--jobs", "1", "--", "{run_dir}/notes", LOWTIDE_CHECKPOINTS="0"
    )
    assert forked["inputs"] == plain["inputs"]


def test_a_branch_of_the_users_code_is_something_to_reach(workspace):
    program = """
        def sort(number):
            if number > {limit}:
                return "high"
            return "low"
        with beam.Pipeline() as p:
            p | beam.Create([1, 5]) | beam.Map(sort) | beam.Map(len) | beam.Map(bool)
    """
    names = [
        workspace.write(f"{name}.py", program.format(limit=limit))
        for name, limit in (("both", 3), ("one", 9))
    ]
    parts = workspace.sweep_each(names, "--guided", "--seeds", "1")
    assert len(parts["both"]["guide"]["leads"]) > len(parts["one"]["guide"]["leads"])
