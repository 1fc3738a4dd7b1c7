"""Beam's own SplittableDoFnTest, and a share of its other tests, unchanged from their jar."""

import pytest
from beam_java_suite import SDK, reason_for, suite_classpath

SPLITTABLE = SDK + "transforms.SplittableDoFnTest"
DEFECT = ["--defect", "finished-source-holds-watermark"]
#: It only builds pipelines.
RUNS_NOTHING = "testBoundedness"


@pytest.fixture(scope="module")
def beam():
    return ["--classpath", suite_classpath()]


@pytest.mark.parametrize("mode", ["batch", "streaming"])
def test_splittable_dofns_pass_and_end_in_each_mode(command, beam, mode):
    tests = command.each_test(SPLITTABLE, *beam, "--mode", mode)
    assert len(tests) == 19
    assert {name for name, test in tests.items() if test["verdict"] != "ok"} == set()
    assert {name for name, test in tests.items() if test["state"] != "DONE"} == {RUNS_NOTHING}


def test_splittable_dofns_pass_under_faults(command, beam):
    parts = command.sweep_each(SPLITTABLE, *beam, "--seeds", "2")
    assert len(parts) == 19
    assert {name: part["failures"] for name, part in parts.items() if part["failures"]} == {}


def test_a_finished_source_that_holds_its_watermark_hangs_them_and_is_explained(command, beam):
    result = command(
        "run", SPLITTABLE, *beam, *DEFECT, "--mode", "streaming", "--record", "hang.ltr"
    )
    verdicts = {test["input"].partition("#")[2]: test["verdict"] for test in result["tests"]}
    assert verdicts.pop(RUNS_NOTHING) == "ok"
    assert set(verdicts.values()) == {"hang"}
    blame = command("why", "hang.ltr")["blame"][0]
    assert (blame["transform"], blame["cause"]) == ("input", "leaked-hold")
    assert blame["file"].endswith("SplittableDoFnTest.java")
    assert command("bisect", "hang.ltr")["race_needed"] is False


@pytest.mark.parametrize(
    "name",
    [
        "transforms.ParDoTest.StateTests",
        "transforms.ParDoTest.TimerFamilyTests",
        "transforms.ParDoLifecycleTest",
        "transforms.WaitTest",
        "testing.TestStreamTest",
        "io.FileIOTest",
    ],
)
def test_a_share_of_the_rest_passes_but_for_the_known_failures(command, beam, name):
    tests = command("run", SDK + name, *beam)["tests"]
    failed = {test["input"] for test in tests if test["verdict"] != "ok"}
    assert len(tests) >= 5
    assert failed == {test["input"] for test in tests if reason_for(test["input"])}
