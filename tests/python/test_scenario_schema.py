"""`lowtide init` and `catalogue`, and the JSON Schema as an independent validator sees it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

SCENARIOS = sorted((Path(__file__).parents[2] / "scenarios" / "catalogue").rglob("*.yaml"))
SOURCE = {"name": "A", "kind": "sequence"}


def lowtide(folder, *words):
    command = [sys.executable, "-m", "lowtide", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, timeout=60).returncode


@pytest.fixture(scope="module")
def validator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema")
    assert lowtide(folder, "init", "--schema") == 0
    schema = json.loads((folder / "scenario.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_the_catalogue_fits_the_schema(validator):
    assert len(SCENARIOS) > 20
    misfits = [
        path for path in SCENARIOS if not validator.is_valid(yaml.safe_load(path.read_text()))
    ]
    assert misfits == []


def test_mistakes_do_not_fit_the_schema(validator):
    assert validator.is_valid({"version": 1, "pipeline": [SOURCE]})
    for mistake in [
        {"clustr": {}},
        {"mode": "bach"},
        {"pipeline": [{**SOURCE, "every": 5}]},
        {"pipeline": [{**SOURCE, "size": "1m"}]},
        {"pipeline": [SOURCE, {"name": "B", "kind": "window", "trigger": {"kind": "repeatedly"}}]},
        {"faults": {"script": [{"kind": "crash"}]}},
    ]:
        assert not validator.is_valid({"version": 1, "pipeline": [SOURCE], **mistake}), mistake


def test_the_first_scenario_runs_hangs_as_it_says_and_is_not_overwritten(tmp_path, validator):
    assert lowtide(tmp_path, "init") == 0
    first = tmp_path / "scenario.yaml"
    assert validator.is_valid(yaml.safe_load(first.read_text()))
    assert lowtide(tmp_path, "run", "scenario.yaml") == 0

    first.write_text(first.read_text().replace("finishes: true", "finishes: false"))
    assert lowtide(tmp_path, "init") == 2
    assert lowtide(tmp_path, "run", "scenario.yaml") == 3


def test_the_catalogue_command_lists_what_can_be_run(tmp_path):
    command = [sys.executable, "-m", "lowtide", "catalogue", "--json"]
    listed = json.loads(subprocess.run(command, capture_output=True, timeout=60).stdout)
    assert [Path(each["path"]) for each in listed["scenarios"]] == SCENARIOS
    assert all(each["description"] for each in listed["scenarios"])
    assert lowtide(tmp_path, "run", f"{listed['folder']}/bounded-never-ends.yaml") == 3
