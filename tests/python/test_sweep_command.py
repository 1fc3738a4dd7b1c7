"""`lowtide sweep` beside other programs: a Dask cluster, a terminal and an XML reader."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from distributed import Client, LocalCluster

CATALOGUE = Path(__file__).parents[2] / "scenarios" / "catalogue"
WORDCOUNT = str(CATALOGUE / "wordcount.yaml")
HANG = str(CATALOGUE / "bounded-never-ends.yaml")
SWEEP = [sys.executable, "-m", "lowtide", "sweep"]


def sweep(folder, *words):
    return subprocess.run([*SWEEP, *words], cwd=folder, capture_output=True, text=True, timeout=200)


def worker_running_a_part(client):
    def pid_if_busy(dask_worker):
        return os.getpid() if dask_worker.state.executing else None

    while True:
        for pid in client.run(pid_if_busy).values():
            if pid:
                return pid
        time.sleep(0.02)


def test_dask_reports_as_a_local_sweep_does_though_a_worker_is_killed(tmp_path):
    words = [WORDCOUNT, HANG, "--seeds", "300", "--drain", "--json"]
    local = json.loads(sweep(tmp_path, *words).stdout)
    assert local["verdict"] == "hang"

    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        command = [*SWEEP, *words, "--dask", cluster.scheduler_address]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as remote:
            os.kill(worker_running_a_part(client), signal.SIGKILL)
            assert json.loads(remote.communicate(timeout=200)[0]) == local


def test_a_guided_sweep_is_the_same_on_dask(tmp_path):
    words = [WORDCOUNT, "--guided", "--seeds", "40", "--json"]
    local = json.loads(sweep(tmp_path, *words).stdout)
    assert local["inputs"][0]["guide"]["leads"]
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = sweep(tmp_path, *words, "--dask", cluster.scheduler_address)
    assert json.loads(remote.stdout) == local


def test_a_long_run_shows_on_a_terminal_how_far_it_is(tmp_path):
    (tmp_path / "long.yaml").write_text("""
        version: 1
        pipeline:
          - {name: Read, kind: sequence, count: 100000000, every: 1s}
    """)
    ours, theirs = pty.openpty()
    command = [*SWEEP[:-1], "run", "long.yaml", "--max-steps", "10000000000"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, cwd=tmp_path, stderr=theirs, env=environment) as running:
        os.close(theirs)
        screen = b""
        while b"simulated] Running long.yaml" not in screen:
            screen += os.read(ours, 65536)
        running.kill()
    assert re.search(rb"\[\d+s, step \d+, \w+ simulated\]", screen)


def test_an_address_that_dask_cannot_use_is_bad_input(tmp_path):
    done = sweep(tmp_path, WORDCOUNT, "--dask", "pigeon://127.0.0.1:1")
    assert done.returncode == 2
    assert "--dask:" in done.stderr


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_progress_bar_and_colour_unless_told_not_to(tmp_path, no_color):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    command = [*SWEEP, WORDCOUNT, "--seeds", "5"]
    subprocess.run(command, cwd=tmp_path, stdout=theirs, stderr=theirs, env=environment, check=True)
    os.write(theirs, b"the end")
    screen = b""
    while not screen.endswith(b"the end"):
        screen += os.read(ours, 65536)
    assert b"] 0 runs" in screen
    assert (b"\x1b[32m" in screen) == (not no_color)


def test_a_transform_s_name_stays_text_in_junit(tmp_path):
    (tmp_path / "odd.yaml").write_text("""
        version: 1
        pipeline:
          - {name: "<b>&x", kind: sequence, every: 1s}
          - {name: Out, kind: sink}
    """)
    assert sweep(tmp_path, "odd.yaml", "--max-time", "1m", "--junit", "out.xml").returncode == 4
    error = ElementTree.parse(tmp_path / "out.xml").find("testsuite/testcase/error")
    assert "<b>&x" in error.get("message")
    assert "lowtide run odd.yaml --seed 0 --faults" in error.text
