"""A recording of a Beam program that an earlier release made still opens."""

from pathlib import Path

KEPT = Path(__file__).with_name("kept")
RECORDING, PROGRAM = KEPT / "prices.ltr", KEPT / "prices.py"


def test_it_is_explained_and_drawn(workspace):
    why = workspace.lowtide("why", RECORDING)
    assert (why["verdict"], why["blame"][0]["transform"]) == ("wrong", "Price")
    assert workspace.lowtide("view", RECORDING, "--out", "page.html")["code"] == 0
    assert "Price" in (workspace.folder / "page.html").read_text()


def test_it_is_compared_with_a_run_of_today(workspace):
    assert workspace.lowtide("run", PROGRAM, "--record", "today.ltr")["code"] == 1
    assert workspace.lowtide("diff", RECORDING, RECORDING)["code"] == 0
    diff = workspace.lowtide("diff", RECORDING, "today.ltr")
    assert (diff["code"], diff["identical"]) == (6, False)
    assert "seed: 3 against 0" in diff["setup"]


def test_its_failure_is_found_again(workspace):
    replay = workspace.lowtide("replay", RECORDING, "--tolerant", "--input", PROGRAM)
    assert (replay["code"], replay["blame"][0]["transform"]) == (1, "Price")
