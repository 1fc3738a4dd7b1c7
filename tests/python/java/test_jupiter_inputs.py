"""The tests of JUnit 5 and 6 as inputs of the command."""

from pathlib import Path

import pytest
from maven_projects import ROOT, classpath_of

CASES = "cases.JupiterCases"
VERDICTS = {
    "#Shared.passes": "ok",
    "#assumedAway": "ok",
    "#conditional": "ok",
    "#expectsFailure": "ok",
    "#fails": "wrong",
    "#made": "wrong",
    "#ofJunit4": "ok",
    "#outlastsTimeouts": "ok",
    "#sums[1]": "ok",
    "#sums[2]": "wrong",
    "#sums[3]": "ok",
    "#writes": "ok",
    "$CasesFromSetUp#each": "wrong",
    "$FailingTearDown#passesItself": "wrong",
    "$Inner#seesOuterSetUp": "ok",
}


def jupiter(version):
    return classpath_of("tests/java/jupiter", **{"junit.version": version})


@pytest.mark.parametrize("version", ["5.8.2", "6.0.1"])
def test_each_kind_of_test_gets_its_verdict(command, version):
    result = command("run", CASES, "--classpath", jupiter(version))
    assert "tests" in result, result
    tests = {test["input"].removeprefix(CASES): test for test in result["tests"]}
    assert {name: test["verdict"] for name, test in tests.items()} == VERDICTS

    assert "not asked for" in tests["#conditional"]["notes"][0]
    assert "no database" in tests["#assumedAway"]["notes"][0]
    assert "left open" in tests["$FailingTearDown#passesItself"]["blame"][0]["detail"]
    blame = tests["#fails"]["blame"][0]
    source = ROOT / "tests/java/jupiter/src/main/java/cases" / Path(blame["file"]).name
    assert "assertEquals(4, sum)" in source.read_text().splitlines()[blame["line"] - 1]


def test_a_missing_engine_is_named(command):
    classes, listing = jupiter("6.0.1").split(":@")
    jars = [jar for jar in Path(listing).read_text().split(":") if "-engine-" not in jar]
    result = command("run", CASES, "--classpath", ":".join([classes, *jars]))
    assert result["code"] == 2
    assert "Add org.junit.jupiter:junit-jupiter-engine" in result["error"]
