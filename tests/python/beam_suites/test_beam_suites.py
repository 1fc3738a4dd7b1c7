"""Beam's own suites on Lowtide, without faults. `survey.py` also runs them with faults."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import tally

SURVEY = str(Path(__file__).with_name("survey.py"))
#: So that a suite that has stopped running its pipelines does not pass for want of failures.
FEWEST_PASSES = {
    "fn_runner": 60,
    "test_stream": 12,
    "userstate": 20,
    "trigger": 48,
    "sideinputs": 18,
    "periodicsequence": 15,
}


@pytest.mark.parametrize("suite", FEWEST_PASSES)
def test_each_test_passes_and_replays_or_has_a_reason(suite):
    command = [sys.executable, SURVEY, "lowtide", f"{suite}."]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=600).stdout
    rows = [json.loads(line) for line in lines.splitlines()]
    assert tally.complaints(rows) == []
    assert sum(map(tally.passed, rows)) >= FEWEST_PASSES[suite]


PASS = {
    "test": "suite.Class.test",
    "runner": "lowtide",
    "seed": 0,
    "status": "passed",
    "pipelines": 1,
    "jobs": 1,
    "verdict": "ok",
    "replays": True,
    "detail": "",
}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"status": "failed"}, "has no reason"),
        ({"status": "failed", "seed": 3}, "has no reason"),
        ({"jobs": 0}, "has no reason"),
        ({"replays": False}, "does not replay"),
        ({"verdict": "hang"}, "verdict is hang"),
        ({"test": "fn_runner.RunnerTest.test_pack_combiners"}, "no longer needs its reason"),
    ],
)
def test_the_tally_complains(change, complaint):
    assert tally.complaints([PASS]) == []
    (text,) = tally.complaints([PASS | change])
    assert complaint in text
