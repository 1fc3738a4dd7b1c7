"""One project's settings, as the command and pytest meet them."""

import json
import shlex
import subprocess
import sys

SETTINGS = """
[tool.lowtide]
inputs = ["job.py"]
arguments = ["data.txt"]
seeds = 2
jobs = 1
shrink = false

[[tool.lowtide.accept]]
input = "test_job.py::test_known"
transform = "Parse"
cause = "user-error"
reason = "known"

[[tool.lowtide.accept]]
input = "test_job.py::test_fixed"
transform = "Gone"
cause = "user-error"
reason = "fixed since"
"""

JOB = """
import sys

with beam.Pipeline() as p:
    p | beam.Create(open(sys.argv[1]).read().split()) | "Parse" >> beam.Map(lambda x: int(x))
"""

TESTS = """
def run(word):
    with beam.Pipeline() as p:
        p | beam.Create([word]) | "Parse" >> beam.Map(lambda x: int(x))

def test_known():
    run("x")

def test_fixed():
    run("1")

def test_new():
    run("y")
"""


def test_a_bare_sweep_from_a_subfolder_annotates_the_line_and_its_command_reproduces(workspace):
    (workspace.folder / "pyproject.toml").write_text(SETTINGS)
    (workspace.folder / "data.txt").write_text("x")
    workspace.write("job.py", JOB)
    workspace.write("test_job.py", TESTS)
    environment = {
        **workspace.environment,
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(workspace.folder),
    }

    def shell(command):
        function = (
            f'lowtide() {{ {shlex.quote(sys.executable)} -m lowtide "$1" --json "${{@:2}}"; }}; '
        )
        return subprocess.run(
            ["bash", "-c", function + command],
            cwd=workspace.folder / "tmp",
            env=environment,
            capture_output=True,
            text=True,
        )

    swept = shell("lowtide sweep")
    report = json.loads(swept.stdout)
    assert "::error file=job.py,line=7,title=Lowtide%3A wrong in Parse" in swept.stderr
    assert report["stale"] == []
    assert json.loads(shell(report["reproduce"]).stdout)["digest"] == report["digest"]


def test_pytest_takes_acceptances_and_keeps_failures(workspace):
    (workspace.folder / "pyproject.toml").write_text(SETTINGS)
    workspace.write("test_job.py", TESTS)
    words = ["-m", "pytest", "-p", "lowtide.pytest_plugin", "--lowtide-all", "--lowtide-seeds=2"]
    done = workspace.python(*words, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert "1 failed, 2 passed" in done.stdout, done.stdout + done.stderr
    assert "pyproject.toml:15: UserWarning: Gone: user-error is accepted" in done.stdout
    [kept] = workspace.folder.glob("lowtide-failures/*/*.toml")
    assert 'input = "test_job.py::test_new"' in kept.read_text()
