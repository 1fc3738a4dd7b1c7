"""How a program's ways of ending, waiting and escaping the seed become verdicts."""

import pytest

ONE_JOB = """
with beam.Pipeline() as p:
    assert_that(p | beam.Create([1]), equal_to([1]))
"""


def in_a_dofn(body, imports=""):
    return f"""
{imports}
def act(element):
    {body}
    return element
with beam.Pipeline() as p:
    p | beam.Create([1]) | "Before" >> beam.Map(abs) | "Act" >> beam.Map(act) | beam.Map(str)
"""


PROGRAMS = {
    "exits_with_0": ONE_JOB + "raise SystemExit(0)",
    "exits_with_3": ONE_JOB + "raise SystemExit(3)",
    "asserts_afterwards": ONE_JOB + "assert 1 + 1 == 3, 'afterwards'",
    "runs_nothing": "beam.Pipeline() | beam.Create([1])",
    "fails_before_any_pipeline": "import no_such_module",
    "fails_in_its_second_pipeline": ONE_JOB + ONE_JOB.replace("equal_to([1])", "equal_to([2])"),
    "swallows_the_failure": """
p = beam.Pipeline()
assert_that(p | beam.Create([1]), equal_to([2]))
try:
    p.run().wait_until_finish()
except Exception:
    pass
""",
    "never_waits": """
from apache_beam.transforms.periodicsequence import PeriodicImpulse
p = beam.Pipeline()
p | PeriodicImpulse(0, 3, 1) | "Divide" >> beam.Map(lambda _: 1 / 0)
p.run()
""",
    "names_another_runner": ONE_JOB.replace("Pipeline()", "Pipeline('DataflowRunner')"),
    "crashes": in_a_dofn("os.abort()", "import os"),
    "reads_an_empty_pipe": in_a_dofn("os.read(os.pipe()[0], 1)", "import os"),
    "waits_after_its_pipeline": ONE_JOB + "import threading\nthreading.Event().wait()",
    "computes_for_long": in_a_dofn("while time.process_time() < 1.5: pass", "import time"),
    "waits_for_a_subprocess": in_a_dofn(
        "subprocess.run(['sleep', '0.05'], timeout=60, check=True)", "import subprocess"
    ),
    "sleeps_under_a_shared_lock": """
import builtins, threading, time
builtins.LOCK = threading.Lock()
def throttle(element):
    with LOCK:
        time.sleep(1)
    return element
with beam.Pipeline() as p:
    assert_that(p | beam.Create(range(8)) | beam.Map(throttle), equal_to(range(8)))
""",
    "emits_its_pid": """
import os
with beam.Pipeline() as p:
    p | beam.Create([1]) | "Pid" >> beam.Map(lambda _: (os.getpid(), 1)) | beam.GroupByKey()
""",
    "orders_by_address": """
def order(_):
    marks = [object() for _ in range(50)]
    return 1, [marks.index(mark) for mark in set(marks)]
with beam.Pipeline() as p:
    p | beam.Create([1]) | beam.Map(abs) | "Order" >> beam.Map(order) | beam.GroupByKey()
""",
    "sees_virtual_time": """
from datetime import date, datetime, timezone
from time import monotonic, sleep, strftime, time, time_ns
from apache_beam.utils.timestamp import Timestamp
DAY = 86400
def wait_a_day(_):
    before, steady = time(), monotonic()
    sleep(DAY)
    readings = [time(), time_ns() / 1e9, float(Timestamp.now()), datetime.now().timestamp()]
    assert all(DAY <= reading - before < DAY + 3600 for reading in readings)
    assert monotonic() - steady >= DAY and time() < time()
    deadline = time() + 0.1
    while time() < deadline:
        pass
    return 1
assert datetime.now(timezone.utc).isoformat().startswith("2025-01-01T00:00:00")
sleep(31 * DAY + DAY / 2)
assert strftime("%Y-%m") == "2025-02" and date.today().month == 2
started = time()
with beam.Pipeline() as p:
    assert_that(p | beam.Create([1]) | beam.Map(wait_a_day), equal_to([1]))
assert time() - started > DAY - 3600
""",
    "draws_anew_on_a_retry": """
import pathlib, random, tempfile
from random import random as draw
from uuid import uuid1, uuid4
log = pathlib.Path(tempfile.mkdtemp(), "draws")
def fail_once(_):
    first = not log.exists()
    with log.open("a") as file:
        print(random.random(), uuid1(), uuid4(), random.Random().random(), file=file)
    if first:
        raise OSError("try again")
with beam.Pipeline() as p:
    p | beam.Create([1]) | beam.Map(fail_once)
draws = log.read_text().split()
assert len(set(draws)) == len(draws) >= 8, draws
random.seed(1)
assert draw() == random.Random(1).random()
""",
}


@pytest.fixture(scope="module")
def reports(shared_workspace):
    files = [shared_workspace.write(f"{name}.py", text) for name, text in PROGRAMS.items()]
    options = ["--seeds", 2, "--no-shrink"]
    return shared_workspace.sweep_each(files, *options, LOWTIDE_BLOCKED_SECONDS="1")


def root_cause(report):
    failure = report["failures"][0]
    blame = failure["blame"][0]
    return failure["exit_code"], blame["transform"], blame["cause"], blame["detail"]


def test_correct_programs_are_ok(reports):
    for name in (
        "exits_with_0",
        "names_another_runner",
        "computes_for_long",
        "waits_for_a_subprocess",
        "sleeps_under_a_shared_lock",
        "sees_virtual_time",
        "draws_anew_on_a_retry",
    ):
        assert reports[name]["failures"] == [], name
        assert reports[name]["verdicts"] == {"ok": 2}, name


def test_each_bad_ending_has_its_exit_code_and_blame(reports):
    expected = {
        "exits_with_3": (1, "exits_with_3.py", "program-failed", "sys.exit(3)"),
        "asserts_afterwards": (1, "asserts_afterwards.py", "assertion-failed", "afterwards"),
        "runs_nothing": (2, "", "bad-input", "ran no pipeline"),
        "fails_before_any_pipeline": (2, "", "bad-input", "no_such_module"),
        "fails_in_its_second_pipeline": (1, "assert_that", "assertion-failed", "[2]"),
        "swallows_the_failure": (1, "assert_that", "assertion-failed", "[2]"),
        "never_waits": (1, "Divide", "user-error", "ZeroDivisionError"),
        "crashes": (1, "crashes.py", "process-died", "in act"),
        "reads_an_empty_pipe": (3, "Act", "blocked-call", "os.read(os.pipe()[0], 1)"),
        "waits_after_its_pipeline": (3, "waits_after_its_pipeline.py", "blocked-call", ".wait()"),
        "emits_its_pid": (6, "Pid", "nondeterministic", "different digests"),
        "orders_by_address": (6, "Order", "nondeterministic", "different digests"),
    }
    for name, (*summary, text) in expected.items():
        *found, detail = root_cause(reports[name])
        assert found == summary, name
        assert text in detail, name


def test_an_endless_computation_is_inconclusive_and_no_hang(workspace):
    program = workspace.write("spin.py", in_a_dofn("while True: pass"))
    result = workspace.lowtide("run", program, LOWTIDE_BLOCKED_SECONDS="0.03")
    assert result["verdict"] == "inconclusive"
    assert (result["blame"][0]["transform"], result["blame"][0]["cause"]) == ("Act", "slow-call")


def test_a_sleep_loop_is_blamed_on_its_own_transform_within_a_fused_stage(workspace):
    program = workspace.write("poll.py", in_a_dofn("while True: __import__('time').sleep(5)"))
    result = workspace.lowtide("run", program)
    blame = result["blame"][0]
    assert (result["verdict"], blame["transform"], blame["cause"]) == (
        "hang",
        "Act",
        "blocked-call",
    )
    assert "sleep(5)" in blame["detail"]


def test_a_program_that_does_not_parse_is_refused_with_its_line(workspace):
    result = workspace.lowtide("run", workspace.write("typo.py", "def (:"))
    assert result["code"] == 2
    assert "typo.py:3: " in result["error"]


def test_scenarios_need_no_beam(workspace):
    (workspace.folder / "apache_beam.py").write_text("raise ImportError('not installed')")
    assert workspace.python("-m", "lowtide", "init", "first.yaml").returncode == 0
    assert workspace.lowtide("run", "first.yaml")["verdict"] == "ok"
