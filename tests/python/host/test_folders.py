"""A command leaves nothing in TMPDIR, but for the announced output of a single run."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import os, pathlib, re, sys, tempfile
def act(_):
    {body}
with beam.Pipeline() as p:
    p | beam.Create([1]) | beam.Map(act)
"""
WRITES = "pathlib.Path(tempfile.mkdtemp(), 'out').write_text('rows'); "


def left(workspace):
    return list((workspace.folder / "tmp").iterdir())


def test_no_command_leaves_a_folder(workspace):
    workspace.write("fails.py", PROGRAM.format(body="tempfile.mkdtemp(); 1 / 0"))
    workspace.write("crashes.py", PROGRAM.format(body=WRITES + "os.abort()"))
    workspace.write("refused.py", "import tempfile; tempfile.mkdtemp()")
    for code, *words in (
        (1, "run", "fails.py", "--faults", "--record", "r.ltr"),
        (2, "run", "refused.py"),
        (1, "shrink", "r.ltr"),
        (1, "sweep", "fails.py", "crashes.py", "--seeds", 2, "--no-shrink"),
    ):
        assert workspace.lowtide(*words)["code"] == code, words
        assert left(workspace) == [], words


def test_the_output_of_a_run_that_crashed_is_kept_and_announced(workspace):
    run = workspace.lowtide(
        "run", workspace.write("j.py", PROGRAM.format(body=WRITES + "os.abort()"))
    )
    kept = Path(re.search(r"tempfile's is (.*)", run["stderr"]).group(1))
    assert [file.read_text() for file in kept.glob("*/out")] == ["rows"]
    assert left(workspace) == [kept.parent.parent]


@pytest.mark.parametrize(("command", "stop"), [("run", signal.SIGINT), ("sweep", signal.SIGKILL)])
def test_a_command_that_is_stopped_leaves_no_folder(workspace, command, stop):
    # The match never returns to Python, so the run cannot notice that the command has gone.
    body = "pathlib.Path(sys.argv[1]).write_text('.'); re.match('(a+)+b', 'a' * 99)"
    workspace.write("job.py", PROGRAM.format(body=body))
    os.mkfifo(workspace.folder / "started")
    with subprocess.Popen(
        [sys.executable, "-m", "lowtide", command, "job.py", "--", "started"],
        cwd=workspace.folder,
        env=workspace.environment,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        (workspace.folder / "started").read_text()
        assert len(left(workspace)) == 1
        os.killpg(process.pid, stop)
        process.communicate(timeout=60)
    assert left(workspace) == []
