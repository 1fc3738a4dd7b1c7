"""A folder to write programs in, and the `lowtide` command run there as a user would."""

import json
import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """\
import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
"""


class Workspace:
    def __init__(self, folder):
        self.folder = folder
        (folder / "tmp").mkdir()
        paths = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        self.environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, paths)),
            "TMPDIR": str(folder / "tmp"),
        }

    def write(self, name, text):
        (self.folder / name).write_text(PRELUDE + textwrap.dedent(text))
        return name

    def python(self, *words, stdin="", **variables):
        return subprocess.run(
            [sys.executable, *map(str, words)],
            cwd=self.folder,
            env={**self.environment, **variables},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    def lowtide(self, command, *words, **options):
        """The command's JSON, with its exit code as `code` and its stderr as `stderr`."""
        done = self.python("-m", "lowtide", command, "--json", *words, **options)
        return {**json.loads(done.stdout), "code": done.returncode, "stderr": done.stderr}

    def sweep_each(self, programs, *words, **options):
        """Sweeps many programs with one import of Beam. Gives each one's part of the report."""
        report = self.lowtide("sweep", *programs, *words, **options)
        assert "inputs" in report, report
        return {
            os.path.basename(part["path"]).removesuffix(".py"): {**part, "stderr": report["stderr"]}
            for part in report["inputs"]
        }


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def shared_workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("programs"))
