"""Threads, asyncio and locks in a DoFn run on the simulated clock, in an order that seeds vary."""

import pytest
from thread_programs import CORRECT, LOCKS, PLAIN, RACES, REAL, STUCK, program

SEEDS = 4
#: With this first, each run starts from the top, as a replay does. Otherwise it is forked.
UNFORKED = "import sqlite3; sqlite3.connect(':memory:').close()\n"
REPEATED = ["pool", "forgotten_pools", "event_loop", "multiprocessing_pool"]


def sweep(workspace, programs, *words, **variables):
    files = [workspace.write(f"uses_{name}.py", text) for name, text in programs.items()]
    reports = workspace.sweep_each(files, *words, **variables)
    return {name.removeprefix("uses_"): report for name, report in reports.items()}


@pytest.fixture(scope="module")
def swept(shared_workspace):
    unforked = {f"unforked_{name}": UNFORKED + CORRECT[name] for name in REPEATED}
    programs = {**CORRECT, **LOCKS, **unforked}
    return sweep(shared_workspace, programs, "--seeds", SEEDS, "--no-shrink")


@pytest.fixture(scope="module")
def ran(shared_workspace):
    def run(name, text):
        file = shared_workspace.write(f"uses_{name}.py", text)
        return shared_workspace.lowtide("run", file, "--offline", LOWTIDE_BLOCKED_SECONDS="2")

    return run


@pytest.mark.parametrize("name", [*CORRECT, *LOCKS])
def test_a_correct_program_passes_under_faults(swept, name):
    report = swept[name]
    assert report["verdicts"] == {"ok": SEEDS}, report["failures"]
    assert "hidden-error" not in str(report["warnings"])
    assert "real time" not in str(report["notes"])


def test_runs_are_not_forked_after_a_lock_that_processes_would_share(swept):
    assert "made shared memory, or a lock of multiprocessing" in swept["process_lock"]["stderr"]


@pytest.mark.parametrize("name", REPEATED)
def test_a_seed_repeats_whether_or_not_its_run_is_forked(swept, name):
    assert swept[name]["runs_digest"] == swept[f"unforked_{name}"]["runs_digest"]


@pytest.mark.parametrize("name", PLAIN)
def test_threads_keep_simulated_time(ran, name):
    outcome = ran(name, PLAIN[name])
    assert (outcome["verdict"], outcome["warnings"], outcome["notes"]) == ("ok", [], [])


@pytest.mark.parametrize("name", REAL)
def test_what_really_blocks_still_works_and_is_noted(ran, name):
    outcome = ran(name, REAL[name])
    assert (outcome["verdict"], outcome["warnings"]) == ("ok", []), outcome["blame"]
    assert "which the seed does not control" in str(outcome["notes"])


@pytest.mark.parametrize(
    ("name", "verdict", "words"),
    [
        ("deadlock", "hang", "in transfer\n    with second:"),
        ("never_set", "hang", "asyncio.Event().wait()"),
        ("empty_pipe", "hang", "in read\n    os.read("),
        ("long_transaction", "wrong", "database is locked"),
    ],
)
def test_a_wait_in_vain_is_reported_with_its_stack(ran, name, verdict, words):
    outcome = ran(name, STUCK[name])
    assert (outcome["verdict"], outcome["blame"][0]["transform"]) == (verdict, "Work")
    assert words in outcome["blame"][0]["detail"]


def test_a_sweep_finds_races_and_names_the_order_of_threads(workspace):
    reports = sweep(workspace, RACES, "--seeds", 60)
    assert reports.keys() == RACES.keys()
    for report in reports.values():
        assert report["verdicts"]["wrong"] and report["verdicts"]["ok"]
        assert "thread-order" in str(report["failures"][0])
    assert workspace.lowtide("replay", report["failures"][0]["recording"])["code"] == 1


def test_a_thread_that_runs_a_pipeline_is_refused(ran):
    text = program("def work(key): ThreadPoolExecutor(1).submit(beam.Pipeline().run).result()")
    assert ran("nested", text)["verdict"] == "unsupported"


def test_threads_outlive_a_pipeline_that_names_the_runner(workspace):
    text = CORRECT["shared_pool"].replace("Pipeline()", "Pipeline('lowtide.LowtideRunner')")
    done = workspace.python(workspace.write("lone.py", text))
    assert done.returncode == 0, done.stderr
