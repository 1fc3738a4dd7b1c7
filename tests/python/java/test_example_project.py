"""examples/java: its programs under the command, and its tests under Maven."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from maven_projects import ROOT

INSTALL = "org.apache.maven.plugins:maven-install-plugin:3.1.4:install-file"
CLASSPATH = ["--classpath", "@target/lowtide/test-classes.cp"]
ACCEPTANCE = """
[[accept]]
input = "com.shop.RuleTest$WithinTestPipeline"
transform = "ReadLog"
cause = "unreachable-end-offset"
reason = "The log's owner is on it."
"""


def maven(command, *words):
    """It has the network, as it fetches its plugins."""
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    return subprocess.run(
        ["mvn", "--batch-mode", "--quiet", f"-DargLine={quick}", *words],
        cwd=command.folder,
        env={**command.environment, "MAVEN_OPTS": quick},
        capture_output=True,
        text=True,
        check=False,
    )


def maven_test(command, *words):
    """Maven's exit code, and how each test has ended, with its message or output."""
    reports = command.folder / "target/surefire-reports"
    shutil.rmtree(reports, ignore_errors=True)
    lowtide = f"-Dlowtide.command={command.folder}/lowtide"
    done = maven(command, "test", lowtide, "-Dlowtide.jobs=1", *words)
    tests = {}
    for report in reports.glob("*.xml"):
        for case in ElementTree.parse(report).iter("testcase"):
            end = next((it for it in case if it.tag in ("failure", "error", "skipped")), None)
            text = (end.get("message", "") if end is not None else "") + "".join(case.itertext())
            tests[case.get("name")] = ("passed" if end is None else end.tag, text)
    assert tests, done.stdout + done.stderr
    return done.returncode, tests


def line_at(command, file, line):
    return (command.folder / file).read_text().splitlines()[int(line) - 1]


@pytest.fixture(scope="module")
def project(module_command):
    folder = module_command.folder
    shutil.copytree(
        ROOT / "examples/java", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target")
    )
    (folder / "lowtide").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m lowtide "$@"\n')
    (folder / "lowtide").chmod(0o755)
    done = maven(module_command, INSTALL, f"-Dfile={module_command('jar')['jar']}")
    assert done.returncode == 0, done.stdout
    return module_command


@pytest.fixture(scope="module")
def passing(project):
    return maven_test(project, "-Dlowtide.seeds=3")


@pytest.fixture(scope="module")
def failing(project, passing):
    """With the bugs put back, and the tests of tests/java/in-a-build added."""
    tests = project.folder / "src/test/java/com/shop"
    for source in tests.iterdir():
        source.write_text(source.read_text().replace("FIXED = true", "FIXED = false"))
    shutil.copytree(ROOT / "tests/java/in-a-build", tests, dirs_exist_ok=True)
    (project.folder / "lowtide.toml").write_text("shrink = false\n" + ACCEPTANCE)
    return maven_test(
        project,
        "-Dlowtide.seeds=2",
        "-DexcludedGroups=excluded",
        "-Dstarted.by=surefire",
        '-DbeamTestPipelineOptions=["--jobName=given"]',
    )


def test_the_build_passes_as_it_is(passing):
    code, tests = passing
    assert code == 0, tests
    assert len(tests) == 3
    for end, output in tests.values():
        assert end == "passed"
        assert "passed with 3 seeds" in output


@pytest.mark.parametrize(
    ("test", "verdict", "code"),
    [
        ("copiesEachEntry", "hang", "new ReadLog"),
        ("tickerCanBeDrained", "hang", "new Follow"),
        ("chargesEachOrderOnce(Path)", "wrong", "new Charge"),
    ],
)
def test_a_bug_fails_the_build(project, failing, test, verdict, code):
    assert failing[0] != 0
    end, text = failing[1][test]
    assert end == "failure"
    assert text.startswith(verdict)
    assert re.search(r"first seed \d", text)
    assert code in line_at(project, *re.search(r"where +(\S+):(\d+)", text).groups())
    recording = project.folder / re.search(r"recording +(\S+)", text)[1]
    assert recording.is_file()
    assert test.partition("(")[0] in recording.name


def test_the_command_in_a_failure_reproduces_it(project, failing):
    _, text = failing[1]["holds[it's <wrong>]"]
    line = re.search(r"reproduce +(.*)", text)[1]
    assert len(line) < 200
    _, *words = shlex.split(line)
    again = project(*words)
    (report,) = project.folder.glob("target/lowtide/AroundTestPipeline-*/report.json")
    assert (again["verdict"], again["digest"]) == (
        "wrong",
        json.loads(report.read_text())["digest"],
    )


def test_each_test_of_a_class_has_its_own_end(failing):
    ends = {name: end for name, (end, _) in failing[1].items() if name.startswith("holds")}
    assert ends == {
        "holds[right]": "passed",
        "holds[it's <wrong>]": "failure",
        "holds[skip]": "skipped",
        "holds(String)[1]": "passed",
        "holds(String)[2]": "failure",
        "holds(String)[3]": "skipped",
    }
    assert failing[1]["isNotSwept"] == ("passed", "")
    assert failing[1]["getsPipelineOptions"][0] == "passed"


def test_one_command_sweeps_the_chosen_tests_of_a_class(project, failing):
    for name, tests in [("AroundTestPipeline", 3), ("Swept", 4)]:
        (report,) = project.folder.glob(f"target/lowtide/{name}-*/seeds.xml")
        assert len(ElementTree.parse(report).findall("testsuite")) == tests


def test_an_accepted_finding_passes_and_is_shown(failing):
    end, output = failing[1]["hangsAsAccepted"]
    assert end == "passed", output
    assert "The log's owner is on it." in output


def test_bad_input_is_an_error_with_the_commands_words(failing):
    end, text = failing[1]["lacksItsFeed"]
    assert end == "error"
    assert "absent.jsonl" in text


@pytest.mark.parametrize(
    ("program", "words", "verdict", "cause", "code"),
    [
        ("CopyLog", "run", "hang", "unreachable-end-offset", "new ReadLog"),
        ("FollowTicker", "run --drain-at=5m", "hang", "source-not-stopped", "new Follow"),
        ("ChargeOrders", "sweep --seeds=8 --jobs=1", "wrong", "side-effect-repeated", "new Charge"),
    ],
)
def test_a_program_has_its_bug(project, passing, program, words, verdict, cause, code):
    result = project(*words.split(), f"com.shop.{program}", *CLASSPATH)
    blame = result["blame"][0]
    assert (result["verdict"], blame["cause"]) == (verdict, cause)
    assert blame["file"] == f"src/main/java/com/shop/{program}.java"
    assert code in line_at(project, blame["file"], blame["line"])


@pytest.mark.parametrize(
    ("words", "runs"),
    [("com.shop.CopyLog com.shop.ChargeOrders", 16), ("com.shop.FollowTicker --drain", 8)],
)
def test_the_fixed_programs_are_ok(project, passing, words, runs):
    report = project("sweep", *words.split(), *CLASSPATH, "--seeds=8", "--jobs=1", "--", "--fixed")
    assert report["verdicts"] == {"ok": runs}
