"""What the command makes of Java programs: tests/java/programs."""

import pytest
from maven_projects import ROOT

SOURCES = ROOT / "tests/java/programs/src/main/java/programs"


def line_marked(source, mark):
    lines = (SOURCES / source).read_text().splitlines()
    (number,) = (at for at, line in enumerate(lines, 1) if mark in line)
    return number


@pytest.fixture(scope="module")
def verdicts(module_command, programs):
    return module_command.each_test("programs.Verdicts", *programs)


def test_each_test_of_a_class_gets_its_own_verdict(verdicts):
    assert {name: test["verdict"] for name, test in verdicts.items()} == {
        "passes": "ok",
        "expectedError": "ok",
        "watchesAndCancels": "ok",
        "waitsForALateSignal": "ok",
        "runsNoPipeline": "ok",
        "skipped": "ok",
        "failedAssertion": "wrong",
        "userError": "wrong",
        "failsAfterItsPipeline": "wrong",
        "sleepsForEver": "hang",
        "stateInSessions": "unsupported",
    }
    assert "the test ran no pipeline" in verdicts["runsNoPipeline"]["notes"]
    assert "the test was skipped: not today" in verdicts["skipped"]["notes"]
    assert "merging windows" in verdicts["stateInSessions"]["blame"][0]["detail"]
    for name, transform, cause in [
        ("failedAssertion", "PAssert$0", "assertion-failed"),
        ("userError", "Parse", "user-error"),
        ("failsAfterItsPipeline", "programs.Verdicts#failsAfterItsPipeline", "assertion-failed"),
        ("sleepsForEver", "Nap", "blocked-call"),
    ]:
        blame = verdicts[name]["blame"][0]
        assert (blame["transform"], blame["cause"]) == (transform, cause)
        assert blame["file"].endswith("programs/Verdicts.java")
        assert blame["line"] == line_marked("Verdicts.java", f"// {name}")


def test_a_sweep_warns_of_programs_without_assertions(command, programs):
    parts = command.sweep_each("programs.Warnings", *programs, "--seeds", "12")
    warned = {
        name: {(each["transform"], each["cause"]) for each in part["warnings"]}
        for name, part in parts.items()
    }
    assert warned == {
        "leavesRecordsBuffered": {("Threes", "records-left-buffered")},
        "mutatesItsInput": {("Fill", "element-mutated")},
        "countsInAField": {("Number", "depends-on-runner")},
        "appendsToAFile": {("Append", "side-effect-repeated")},
        "throwsInTeardown": {("Close", "callback-error")},
        "sortsItsInput": {("Least", "element-mutated")},
        "resumesTooEarly": {("Numbers", "depends-on-runner")},
        "repeatsInAnyJvm": set(),
        "keepsStackTraces": set(),
        "hasNoBug": set(),
    }
    assert not any(part["failures"] for part in parts.values())


def test_a_run_in_a_warm_jvm_replays_in_a_cold_one(command, programs):
    options = [*programs, "--seed", "7", "--faults", "--record", "."]
    warm = command.each_test("programs.Warnings", *options)["hasNoBug"]
    cold = command("replay", warm["recording"])
    assert (cold["verdict"], cold["divergence"], cold["digest"]) == ("ok", None, warm["digest"])


def test_a_failing_seed_is_recorded_shrunk_replayed_and_compared(command, programs):
    name = "programs.Warnings#countsInAField"
    (part,) = command.sweep_each(name, *programs, "--strict").values()
    failure = part["failures"][0]
    assert failure["blame"][0]["transform"] == "Number"
    assert "--classpath" in failure["reproduce"]
    shrunk = command("replay", failure["shrunk_recording"])
    assert (shrunk["verdict"], shrunk["divergence"]) == ("wrong", None)
    assert command("view", failure["recording"], "--out", "page.html")["code"] == 0
    assert "Warnings.java" in (command.folder / "page.html").read_text()
