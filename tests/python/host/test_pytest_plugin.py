"""A team's tests end under the plugin as they would without it."""

import json
import re
import shutil
from pathlib import Path

import pytest

PYTEST = ["-m", "pytest", "-p", "lowtide.pytest_plugin", "-p", "no:cacheprovider"]
ALONE = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
SUITE = Path(__file__).with_name("team_suite.py")
CONFTEST = """
def pytest_addoption(parser):
    parser.getgroup("shop").addoption("--shop", default="south")
"""
MARK_ALL = """
def pytest_itemcollected(item):
    item.add_marker("lowtide")
"""
RESULT = re.compile(r"^test_team.py::(\S+?)(?:\[.*\])? ([A-Z]+)\b", re.MULTILINE)
WORDS = {"xfailed": "XFAIL", "xpassed": "XPASS"}


def swept_tests(workspace):
    return {path.parent.name[:-9] for path in workspace.folder.glob("lowtide-out/*/report.json")}


@pytest.mark.parametrize("way", ["--lowtide-all", "marker"])
def test_each_test_ends_as_its_name_says(workspace, way):
    shutil.copy(SUITE, workspace.folder / "test_team.py")
    (workspace.folder / "conftest.py").write_text(CONFTEST + MARK_ALL * (way == "marker"))
    options = ["-v", "--lowtide-seeds=2", "--shop", "north", *[way] * (way != "marker")]
    done = workspace.python(*PYTEST, *options, COLUMNS="200", **ALONE)

    results = [it for it in RESULT.findall(done.stdout) if not it[1].startswith("SUB")]
    assert len(results) == SUITE.read_text().count("def test_") + 1, done.stdout
    for name, word in results:
        ending = name.rpartition("_")[2]
        assert word == WORDS.get(ending, ending.upper()), f"{name}\n{done.stdout}"
    assert {"test_first_passed", "test_second_passed"} <= swept_tests(workspace)
    assert "test_left_out_passed" not in swept_tests(workspace)
    assert "SKIPPED (the rest needs a cloud project)" in done.stdout
    report = next(workspace.folder.glob("lowtide-out/test_subtests_failed-*/report.json"))
    assert json.loads(report.read_bytes())["blame"][0]["transform"] == "assert_that"


def test_other_tests_run_once_in_pytests_process_and_sweeps_share_one_import(workspace):
    (workspace.folder / "conftest.py").write_text(
        "import os\nos.environ.setdefault('TOP', str(os.getpid()))"
    )
    workspace.write(
        "test_job.py",
        """
        import os, pytest

        @pytest.fixture
        def lock(tmp_path):
            assert not os.path.exists("lock")
            if os.environ["TOP"] == str(os.getpid()):
                os.mkdir("lock")
                yield
                os.rmdir("lock")
            else:
                yield

        def test_alone():
            assert os.environ["TOP"] == str(os.getpid())
            open("ran", "x").close()

        @pytest.mark.parametrize("number", range(3))
        def test_swept(number, lock):
            with beam.Pipeline() as p:
                p | beam.Create([number])
            assert os.environ["TOP"] != str(os.getpid())
        """,
    )
    (workspace.folder / "site").mkdir()
    (workspace.folder / "site" / "sitecustomize.py").write_text(
        "import sys\n"
        "def count(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'apache_beam.pipeline':\n"
        "        with open('imports', 'a') as file: file.write('.')\n"
        "sys.addaudithook(count)\n"
    )
    path = f"{workspace.environment['PYTHONPATH']}:site"
    done = workspace.python(*PYTEST, "--lowtide-all", "--lowtide-seeds=1", PYTHONPATH=path, **ALONE)

    assert "4 passed" in done.stdout, done.stdout
    assert len(swept_tests(workspace)) == 3
    assert not list(workspace.folder.glob("tmp/beam-*"))
    assert (workspace.folder / "imports").read_text() == ".."  # For collection, and for sweeps.


SETTINGS = """
[tool.pytest.ini_options]
filterwarnings = ["error::pytest.PytestWarning"]

[tool.lowtide]
profile = "flink"

[[tool.lowtide.accept]]
input = "test_job.py::test_known"
transform = "Known"
cause = "user-error"
reason = "The next release mends it."
"""


def test_an_installed_plugin_follows_the_projects_settings(workspace):
    installed = workspace.folder / "site" / "lowtide-0.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: lowtide\nVersion: 0\n")
    (installed / "RECORD").write_text("lowtide/__init__.py,,\n")
    (installed / "entry_points.txt").write_text("[pytest11]\nlowtide = lowtide.pytest_plugin\n")
    (workspace.folder / "pyproject.toml").write_text(SETTINGS)
    workspace.write(
        "test_job.py",
        """
        def test_known():
            with beam.Pipeline() as p:
                p | beam.Create([0]) | "Known" >> beam.Map(lambda number: 1 / number)

        def test_rare(lowtide):
            with beam.Pipeline() as p:
                p | beam.Create([0])
            assert lowtide.seed != 2
        """,
    )
    summary = workspace.folder / "summary.md"
    variables = {
        "PYTHONPATH": f"{workspace.environment['PYTHONPATH']}:{installed.parent}",
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": str(summary),
    }
    first = workspace.python("-m", "pytest", "--lowtide-all", "--lowtide-seeds=3", **variables)
    assert "1 failed, 1 passed" in first.stdout, first.stdout
    assert "--like flink" in first.stdout
    assert re.search(r"^::error .*test_job.py", first.stdout, re.MULTILINE)
    assert "test_rare" in summary.read_text().replace("\\", "")
    assert "known" not in summary.read_text()

    again = workspace.python("-m", "pytest", "-k", "rare", "--lowtide-seeds=1", **variables)
    assert "seed 2 still fails" in again.stdout, again.stdout
