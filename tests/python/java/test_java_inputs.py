"""The ways to name a Java program, and what is said when one cannot be run."""

import os
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

FILES = ["--input=words.txt", "--output={run_dir}/counts"]


@pytest.fixture
def parts(command, programs):
    """The folder of the classes, and the libraries as `@FILE`."""
    (command.folder / "words.txt").write_text("tide\nlow\ntide\n")
    return programs[1].split(":")


def test_a_jar_runs_whatever_runner_it_names_and_keeps_its_files(command, parts):
    classes, libraries = parts
    with zipfile.ZipFile(command.folder / "app.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: programs.Totals\n")
        for path in Path(classes).rglob("Totals*.class"):
            jar.write(path, path.relative_to(classes))
    (command.folder / "lib").mkdir()
    for library in Path(libraries[1:]).read_text().split(":"):
        (command.folder / "lib" / Path(library).name).symlink_to(library)
    words = ["app.jar", "--classpath", "lib/*", "--", *FILES]
    result = command("run", *words, "--case=UPPER", "--runner=DataflowRunner")
    assert result["verdict"] == "wrong", result
    assert "ClassCastException" in result["blame"][0]["detail"]
    assert any("--like dataflow" in note for note in result["notes"])
    assert command("run", *words, "--case=UPPER")["verdict"] == "ok"
    (kept,) = command.temporary.glob("lowtide-*/run/counts")
    assert sorted(kept.read_text().splitlines()) == ["LOW 1", "TIDE 2"]


def test_a_sweep_registers_the_programs_options_anew_and_leaves_nothing(command, programs, parts):
    report = command("sweep", "programs.Totals", *programs, "--seeds", "25", "--", *FILES)
    assert (report["code"], report["warnings"]) == (0, []), report
    assert list(command.temporary.iterdir()) == []


def test_a_replay_refuses_classes_that_have_changed(command, parts):
    classes, libraries = parts
    shutil.copytree(classes, command.folder / "classes")
    words = ["programs.Totals", "--classpath", f"classes:{libraries}", "--record", "run.ltr"]
    assert command("run", *words, "--", *FILES)["code"] == 0
    with open(command.folder / "classes/programs/Totals$1.class", "ab") as changed:
        changed.write(b"\0")
    assert "Totals$1.class: the file has changed" in command("replay", "run.ltr")["error"]


def test_a_debugger_attaches_to_a_replay(command, programs):
    assert (
        command("run", "programs.Verdicts#userError", *programs, "--record", "run.ltr")["code"] == 1
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    replay = subprocess.Popen(
        [sys.executable, "-m", "lowtide", "replay", "run.ltr", "--jdwp", str(port)],
        cwd=command.folder,
        env={**command.environment, "LOWTIDE_BLOCKED_SECONDS": "0.1"},
        stderr=subprocess.PIPE,
        text=True,
    )
    assert any("Listening for transport" in line for line in replay.stderr)
    debugger = subprocess.Popen(
        ["jdb", "-attach", f"127.0.0.1:{port}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    )

    def read_until(text):
        seen = b""
        while text not in seen:
            seen += debugger.stdout.read(1) or pytest.fail(seen.decode())

    read_until(b"main[1]")
    debugger.stdin.write(b"stop in programs.Verdicts$Parse.process\ncont\n")
    read_until(b"Breakpoint hit")
    time.sleep(1)  # Longer than a blocked call may take.
    debugger.communicate(b"exit\n")
    assert replay.wait(timeout=300) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["programs.Missing"], "no class programs.Missing on the class path"),
        (["programs.Verdicts#missing"], "has no test 'missing'"),
        (["programs.Warnings.Basket"], "neither a main method nor a JUnit test"),
        (["words.jar"], "words.jar: it cannot be read as a jar"),
        (["programs.Totals", "--", "--colour=red"], "it ran no pipeline"),
    ],
)
def test_bad_input_names_its_cause(command, programs, words, message):
    result = command("run", *programs, *words)
    assert (result["code"], message in result["error"]) == (2, True), result


def test_a_class_path_without_beam_says_so(command, parts):
    assert (
        "Beam is not on the class path"
        in command("run", "programs.Totals", "--classpath", parts[0])["error"]
    )


def test_without_java_the_message_says_what_to_install(command, programs):
    tools = command.folder / "bin"
    tools.mkdir()
    for name in ("unshare", "sh", "ip"):
        os.symlink(shutil.which(name), tools / name)
    result = command("run", "programs.Totals", *programs, PATH=str(tools), JAVA_HOME="")
    assert (result["code"], "needs Java 17 or later" in result["error"]) == (2, True)
