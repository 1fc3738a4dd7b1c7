"""The agent alone, under a simulation of nothing but time. The cases are in tests/java/agent."""

import os
import shutil
import subprocess
from collections import defaultdict, namedtuple
from pathlib import Path

import pytest
from maven_projects import ROOT

Run = namedtuple("Run", "said told fit")

SOURCES = ROOT / "tests/java/agent"
JAR = ROOT / "build/release/lowtide-agent.jar"
HOME = os.environ.get("JAVA_HOME")
QUICK = "-XX:TieredStopAtLevel=1"

RESULTS = {
    "busyWait": "2",
    "clocks": "1735776000, 2025-01-02, 1735776000, 1735776000, 1735776000",
    "crashInQueue": "abandoned, held, held, abandoned, taken",
    "initializers": "7, 7, 8, 8, 9, 0",
    "joinAndInterrupt": "true, interrupted at 5, Thread-0 false",
    "manyStreams": "432",
    "monitors": "10, 20, 5, 5",
    "pool": "10, 20, 30, true, 30",
    "programsServer": "served",
    "programsThreads": "2, last",
    "seeded": "-1170105035",
    "serializedReference": "1735689600",
    "sharedPool": "1, 2, 3, 4",
    "spin": "3",
    "stubborn": "abandoned",
    "ticks": "timer at 7, 10",
    "timeouts": "false, null, late, 14400",
    "waitAndNotify": "gift, gift",
}


@pytest.fixture(scope="module")
def run_cases(module_command):
    """Gives the runs of each case, in the order of the seeds."""
    folder = module_command.folder
    tools = f"{HOME}/bin/" if HOME else ""
    sources = SOURCES.glob("*/*.java")
    subprocess.run(
        [f"{tools}javac", f"-J{QUICK}", "-cp", JAR, "-d", folder / "user", *sources], check=True
    )
    for name, pattern in (("harness", "lowtide"), ("library", "Library*")):
        (folder / name).mkdir()
        for path in list(Path(folder, "user").glob(pattern)):
            shutil.move(path, folder / name)

    def run(seeds, *classes):
        process = module_command.start(
            *(f"{tools}java", QUICK, "-Xverify:all", f"-Djava.io.tmpdir={folder}/tmp"),
            "-XX:ActiveProcessorCount=4",
            *(f"-Xbootclasspath/a:{JAR}", f"-javaagent:{JAR}", "-cp", "harness"),
            *("lowtide.harness.Main", "user", "library", seeds, *classes),
        )
        out, err = process.communicate(timeout=600)
        assert process.returncode == 0 and "Exception" not in err, err
        runs = defaultdict(list)
        for line in out.splitlines():
            name, _, said, told, fit = line.split("\t")
            runs[name].append(Run(said[1:-1], told[1:-1], fit == "true"))
        return runs

    return run


@pytest.fixture(scope="module")
def runs(run_cases):
    return run_cases("1,2,1", "Draws", "Time", "Turns", "Locks")


@pytest.mark.parametrize("case", RESULTS)
def test_result(runs, case):
    assert [run.said for run in runs[case]] == [RESULTS[case]] * 3


def test_a_seed_repeats_once_libraries_are_initialised_and_leaves_no_thread(runs):
    for case, (cold, _, warm) in runs.items():
        assert cold.said == warm.said, case
        assert ("READ_CLOCK" in cold.told) == ("READ_CLOCK" in warm.told), case
        assert cold.fit and warm.fit, case


def test_the_seed_decides_what_bundles_draw_and_the_order_of_threads(runs):
    first, second, _ = (run.said.split(", ") for run in runs["inBundle"])
    assert all(a != b for a, b in zip(first, second, strict=True))
    assert runs["race"][0].said.partition("]")[0] != runs["race"][1].said.partition("]")[0]
    assert runs["inProgram"][0].said == runs["inProgram"][1].said


def test_another_jvm_has_the_same_hashes(runs, run_cases):
    assert run_cases("7", "Draws#orders")["orders"][0].said == runs["orders"][0].said


def test_what_the_judge_is_told(runs):
    told = {case: each[0].told for case, each in runs.items()}
    assert told["quietSleep"] == ""
    assert told["harmlessReading"] == "differs: it reads the clock"
    assert "READ_CLOCK" in told["steeringReading"]
    assert "READ_OUTSIDE" in told["inBundle"]
    assert told["endlessSleep"] == "blocked: It sleeps for ever."
    assert "the thread 'Thread-0' waits at Locks.java:" in told["deadlock"]
    assert "no thread is left" in told["programWaitsForEver"]


def test_what_escapes_is_named_and_does_not_stop_the_run(run_cases):
    got = {case: each[0] for case, each in run_cases("0", "Escapes").items()}
    assert got["files"].told == "READ_OUTSIDE, renamed to c, renamed to d, wrote a, wrote b"
    for case, said, note in (
        ("process", "0", "starts a process"),
        ("server", "204, 204", "has a thread that waits for a socket"),
        ("librarysThread", "0, 0, 0", "uses a real thread that a library keeps"),
    ):
        assert got[case].said == said
        assert f"escaped: {note}" in got[case].told
    assert ("starts a virtual thread" in got["virtualThread"].told) == bool(
        got["virtualThread"].said
    )
