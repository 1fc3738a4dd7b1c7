"""--runner=LowtideRunner in a JVM that the command has not started."""

import os
import select
import sys
from pathlib import Path

import pytest
from maven_projects import classpath_of


def start_java(command, lowtide):
    classes, listing = classpath_of("tests/java/programs").split(":@")
    classpath = ":".join([classes, Path(listing).read_text(), command("jar")["jar"]])
    return command.start(
        *("java", "-XX:TieredStopAtLevel=1", f"-Dlowtide.command={lowtide}"),
        *("-cp", classpath, "lone.LoneJobs"),
    )


@pytest.fixture(scope="module")
def ends(module_command):
    lowtide = module_command.folder / "lowtide"
    lowtide.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m lowtide "$@"\n')
    lowtide.chmod(0o755)
    process = start_java(module_command, lowtide)
    out, err = process.communicate(timeout=600)
    assert (process.returncode, err) == (0, ""), out
    return dict(line.split("\t", 1) for line in out.splitlines())


def test_a_job_ends_or_fails_as_on_any_runner(ends):
    assert ends["passes"] == "DONE"
    assert ends["fails PAssert"].startswith("java.lang.AssertionError")
    assert "Expected: <4>" in ends["fails PAssert"]
    assert "PipelineExecutionException: java.lang.ArithmeticException" in ends["throws"]


def test_a_hang_is_thrown_with_its_cause(ends):
    assert "verdict is 'hang'" in ends["hangs"]
    assert "Stuck" in ends["hangs"]


def test_an_unbounded_job_can_be_cancelled(ends):
    assert ends["is polled"] == "[RUNNING, CANCELLED, CANCELLED, true]"
    assert ends["times out"] == "null CANCELLED"
    assert ends["is cancelled by a thread"] == "[CANCELLED, CANCELLED]"


def test_the_seed_decides_the_run(ends):
    first, again, other = ends["seeds"].strip("[]").split(", ")
    assert first == again != other


def test_only_a_running_job_has_a_process_and_that_ends_with_the_jvm(ends):
    (pid,) = ends["left"].strip("[]").split(", ")
    try:
        handle = os.pidfd_open(int(pid))
    except ProcessLookupError:
        return
    assert select.select([handle], [], [], 60)[0]
    os.close(handle)


def test_a_missing_command_is_explained(command):
    out, err = start_java(command, "absent-lowtide").communicate(timeout=600)
    assert "'absent-lowtide' could not be started. Put lowtide on PATH" in out, err
