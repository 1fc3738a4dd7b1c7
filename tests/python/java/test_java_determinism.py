"""Time, chance and threads in whole Java programs."""

import re

import pytest
from maven_projects import ROOT

STALLS = ROOT / "tests/java/programs/src/main/java/determinism/Stalls.java"
SEED = ("--seed", 5, "--faults")


def line_of(comment):
    lines = STALLS.read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))


@pytest.fixture(scope="module")
def stalls(module_command, programs):
    return module_command.each_test("determinism.Stalls", *programs)


def test_a_seed_has_one_digest_in_a_cold_and_in_a_warm_jvm(command, programs):
    warm = command.each_test("determinism.Repeats", *SEED, *programs)
    assert [test["verdict"] for test in warm.values()] == ["ok"] * 5
    cold = command("run", "determinism.Repeats#pools", *SEED, *programs)
    assert cold["digest"] == warm["pools"]["digest"]


@pytest.mark.parametrize(
    ("test", "comment"),
    [
        ("starvedPool", "starved"),
        ("sleepsAgainAndAgain", "restless"),
        ("programWaitsForEver", "forgotten"),
    ],
)
def test_an_endless_wait_is_a_hang_at_its_line(stalls, test, comment):
    assert stalls[test]["verdict"] == "hang"
    assert stalls[test]["blame"][0]["line"] == line_of(comment)


def test_a_wait_for_the_clock_is_no_hang(stalls):
    assert stalls["waitsForDeadline"]["verdict"] == "ok"


def test_a_real_server_answers_and_is_noted(stalls):
    assert stalls["callsServer"]["verdict"] == "ok"
    assert any(re.match("Work.* uses a socket", note) for note in stalls["callsServer"]["notes"])
