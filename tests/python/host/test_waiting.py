"""A program that waits in a loop of its own always comes to a verdict."""

import pytest

START = """
import builtins, threading, time
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.periodicsequence import PeriodicImpulse
builtins.SEEN = threading.Event()
p = beam.Pipeline(options=PipelineOptions(streaming=True))
p | PeriodicImpulse(time.time(), time.time() + 7200, 1800) | "Act" >> beam.Map(lambda at: {act})
job = p.run()
"""
STUCK = START.format(act="time.sleep(1e13)")
WAITING = START.format(act="SEEN.wait()")
FAILING = START.format(act="1 / 0")
HEALTHY = START.format(act="at > 1735693000 and SEEN.set()")

LOOPS = {
    "sleeps": "while True: time.sleep(5)",
    "waits_on_an_event": "while not threading.Event().wait(5): pass",
    "polls_the_state": "while job.state != 'DONE': pass",
    "polls_the_metrics": "while not job.metrics().query()['counters']: pass",
    "waits_for_the_job": """
while True:
    try:
        job.wait_until_finish(duration=5000)
    except RuntimeError:
        pass
""",
}
ENDED = HEALTHY + "job.wait_until_finish()\n"
CORRECT = {
    "ends_after_many_sleeps": ENDED + "for _ in range(5000): time.sleep(1)",
    "polls_until_done": HEALTHY + LOOPS["polls_the_state"],
    "is_woken_by_its_job": HEALTHY + "SEEN.wait()",
    "wakes_its_job": WAITING + "job.wait_until_finish(duration=3_600_000)\nSEEN.set()",
    "wakes_it_after_a_timeout": WAITING + "threading.Event().wait(3600)\nSEEN.set()",
}
ENDLESS = {
    "sleeps_on": ENDED + "while True: time.sleep(5)",
    "sleeps_for_years": ENDED + "while time.gmtime(): time.sleep(1e9)",
    "polls_on": ENDED + "while job.state != 'DRAINED': pass",
    "never_starts": "import time\nwhile True: time.sleep(5)",
}
PROGRAMS = {
    # A wait for an event is known to be stuck at once, if the program never sleeps.
    **{
        f"stuck_{name}": (WAITING if "polls" in name else STUCK) + loop
        for name, loop in LOOPS.items()
    },
    **{f"failed_{name}": FAILING + loop for name, loop in LOOPS.items()},
    **CORRECT,
    **ENDLESS,
    "sleeps_for_ever": ENDED + "time.sleep(1e12)",
}


@pytest.fixture(scope="module")
def reports(shared_workspace):
    files = [shared_workspace.write(f"{name}.py", text) for name, text in PROGRAMS.items()]
    return shared_workspace.sweep_each(files, "--seeds", 1, "--no-shrink")


def blame_of(report):
    return report["failures"][0]["blame"][0]


@pytest.mark.parametrize("loop", LOOPS)
def test_a_program_that_polls_a_job_gets_its_verdict(reports, loop):
    stuck, failed = reports[f"stuck_{loop}"], reports[f"failed_{loop}"]
    assert (stuck["verdicts"], blame_of(stuck)["transform"]) == ({"hang": 1}, "Act")
    assert (failed["verdicts"], blame_of(failed)["transform"]) == ({"wrong": 1}, "Act")


@pytest.mark.parametrize("name", CORRECT)
def test_a_patient_program_is_ok(reports, name):
    assert reports[name]["verdicts"] == {"ok": 1}


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_loop_with_no_job_is_inconclusive_with_its_stack(reports, name):
    assert reports[name]["verdicts"] == {"inconclusive": 1}
    assert ENDLESS[name].splitlines()[-1] in blame_of(reports[name])["detail"]


def test_a_sleep_without_end_is_a_hang(reports):
    assert reports["sleeps_for_ever"]["verdicts"] == {"hang": 1}
    assert "time.sleep(1e12)" in blame_of(reports["sleeps_for_ever"])["detail"]
