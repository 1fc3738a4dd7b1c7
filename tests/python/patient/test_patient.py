"""Correct programs that take their time are never called hung or wrong."""

import json
import subprocess
import sys
from pathlib import Path

from patient_programs import generate


def run_patient_programs(folder, *words):
    script = Path(__file__).with_name("patient_runs.py")
    done = subprocess.run(
        [sys.executable, script, "--out", folder, *words],
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    return done.returncode, json.loads(done.stdout.splitlines()[-1]), done.stdout


def test_two_programs_of_each_family_are_ok(tmp_path):
    code, tally, printed = run_patient_programs(tmp_path, "--programs", "12")
    assert (code, tally) == (0, {"ok": 24}), printed


def test_the_script_fails_on_a_wrong_run(tmp_path):
    """A job that is cancelled at once misses the result that its program expects."""
    words = ["--programs", "1", "--", "--cancel-at-step", "1"]
    code, tally, printed = run_patient_programs(tmp_path, *words)
    assert (code, tally) == (1, {"wrong": 2}), printed


def test_a_thousand_programs_pass_each_of_the_judges_thresholds():
    programs = [generate(seed) for seed in range(1000)]
    assert programs[:20] == [generate(seed) for seed in range(20)]
    for least, most in ((2_000, 20_000), (20_000, 100_000), (100_000, 200_000)):
        kinds = [each.kind for each in programs if least < each.rounds <= most]
        assert {kind.startswith("polls by sleep") for kind in kinds} == {True, False}
    assert sum(each.rounds > 2_000 for each in programs) < 100
