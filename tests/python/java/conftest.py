"""The Maven projects of the Java tests, and the `lowtide` command to run their classes with."""

import json
import os
import subprocess
import sys

import pytest
from maven_projects import classpath_of


class Command:
    """It runs in a folder of its own, and in a network that has only loopback."""

    def __init__(self, folder):
        self.folder = folder
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        paths = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        self.environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, paths)),
            "TMPDIR": str(self.temporary),
        }

    def start(self, *words, **variables):
        script = 'ip link set lo up && exec "$@"'
        launcher = ["unshare", "--net", "--map-root-user", "sh", "-c", script, "sh"]
        return subprocess.Popen(
            [*launcher, *map(str, words)],
            cwd=self.folder,
            env={**self.environment, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, command, *words, **variables):
        """The command's JSON, with its exit code as `code` and its stderr as `stderr`."""
        process = self.start(
            sys.executable, "-m", "lowtide", command, "--json", *words, **variables
        )
        out, err = process.communicate(timeout=600)
        return {**json.loads(out), "code": process.returncode, "stderr": err}

    def each_test(self, *words, **variables):
        """Runs a JUnit class in one JVM, and gives the result of each test by its method."""
        result = self("run", *words, **variables)
        assert "tests" in result, result
        return {test["input"].partition("#")[2]: test for test in result["tests"]}

    def sweep_each(self, *words, **variables):
        """Sweeps a JUnit class in one JVM, and gives each part of the report by its method."""
        report = self("sweep", "--jobs", "1", *words, **variables)
        assert "inputs" in report, report
        return {part["path"].rpartition("#")[2]: part for part in report["inputs"]}


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


@pytest.fixture(scope="module")
def module_command(tmp_path_factory):
    return Command(tmp_path_factory.mktemp("java"))


@pytest.fixture(scope="session")
def programs():
    """The words that put tests/java/programs on the class path."""
    return ["--classpath", classpath_of("tests/java/programs")]
