"""A JVM that dies, runs out of memory or blocks is a verdict, and leaves no process behind."""

import subprocess
import sys
import time
from pathlib import Path

from test_java_verdicts import line_marked


def test_each_death_is_a_verdict_with_its_stack(command, programs):
    limits = {"JAVA_TOOL_OPTIONS": "-Xmx200m", "LOWTIDE_BLOCKED_SECONDS": "2"}
    tests = command.each_test("programs.Deaths", *programs, **limits)
    for name, verdict, cause, words in [
        ("exits", "wrong", "process-died", "with status 0"),
        ("runsOutOfMemory", "wrong", "process-died", "ran out of memory"),
        ("crashes", "wrong", "process-died", "programs.Deaths.lambda$crashes"),
        ("leavesAChild", "wrong", "process-died", "Killed"),
        ("blocks", "hang", "blocked-call", "accept"),
    ]:
        blame = tests[name]["blame"][0]
        assert (tests[name]["verdict"], blame["transform"], blame["cause"]) == (
            verdict,
            "Deed",
            cause,
        )
        assert words in blame["detail"]
        if name not in ("crashes", "leavesAChild"):
            assert blame["line"] == line_marked("Deaths.java", f"// {name}")
    assert subprocess.run(["pgrep", "-xf", "sleep 987654"], check=False).returncode == 1
    assert list(command.temporary.iterdir()) == []


def test_a_dofn_that_computes_for_ever_is_inconclusive(command, programs):
    result = command("run", "programs.Deaths.Spinner", *programs, LOWTIDE_BLOCKED_SECONDS="0.5")
    assert (result["verdict"], result["blame"][0]["cause"]) == ("inconclusive", "slow-call")
    assert result["blame"][0]["file"].endswith("Deaths.java")


def test_killing_the_command_ends_its_jvm_and_removes_its_folders(command, programs):
    process = command.start(
        sys.executable, "-m", "lowtide", "run", "programs.Deaths.Spinner", *programs
    )
    jvm = next(line for line in process.stderr if line.startswith("spinning in")).split()[-1]
    process.kill()
    deadline = time.monotonic() + 60
    while (
        Path("/proc", jvm).exists() or any(command.temporary.iterdir())
    ) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not Path("/proc", jvm).exists()
    assert list(command.temporary.iterdir()) == []
