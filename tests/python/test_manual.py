"""The manual's commands work, and print what it says that they print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = re.compile(r"(?: {4}|\$ )((?:scripts/lowtide|lowtide|cp|sed|python job\.py) \S.*)")
# One needs a broker and has a test of its own; the other has a placeholder.
NOT_RUNNABLE = re.compile(r"--real\b|\bFILE\b")
VERDICT_CODES = {"ok": 0, "wrong": 1, "hang": 3, "inconclusive": 4}
# What the words of a command imply about its exit code. The first that matches counts.
IMPLIED_CODES = {
    r"^lowtide view ": 0,
    r"^lowtide diff ": 6,
    r"\bhang(\.shrunk)?\.ltr": 3,
    r"examples/beam/assumes_": 1,
    r"examples/beam/unreachable_end_offset": 3,
}

JOB = """
import argparse
import apache_beam as beam

parser = argparse.ArgumentParser()
parser.add_argument("--input", default="in.txt")
parser.add_argument("--output")
known, rest = parser.parse_known_args()
with beam.Pipeline(argv=rest) as pipeline:
    pipeline | beam.Create(open(known.input).read().split()) | beam.Map(str.upper)
"""


def commands_of(page):
    """Each command, with the lines of output that the page shows under it."""
    found = []
    shown = None
    for line in page.read_text().splitlines():
        if (match := COMMAND.fullmatch(line)) and not NOT_RUNNABLE.search(line):
            found.append((match[1].removeprefix("scripts/"), []))
            shown = found[-1][1] if line.startswith("$") else None
        elif line.startswith("```"):
            shown = None
        elif shown is not None and line != "...":
            shown.append(line)
    return found


def expected_code(command, shown):
    """From a comment such as `# exits 3`, the verdict shown, or the command's words; else 0."""
    if stated := re.search(r"# exits (\d+)$", command):
        return int(stated[1])
    if shown and (named := set(re.findall(r"(?:^|\d )(\w+)", shown[0])) & VERDICT_CODES.keys()):
        [verdict] = named - {"ok"} or named  # A sweep counts the runs that were ok too.
        return VERDICT_CODES[verdict]
    return next((code for words, code in IMPLIED_CODES.items() if re.search(words, command)), 0)


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if commands_of(page)
]


def shell(folder, command):
    functions = 'python() { "$PYTHON" "$@"; }; lowtide() { python -m lowtide "$@"; }; '
    return subprocess.run(
        ["bash", "-c", functions + command],
        cwd=folder,
        env={**os.environ, "PYTHON": sys.executable, "TMPDIR": str(folder)},
        capture_output=True,
        text=True,
        timeout=300,
    )


def furnish(folder):
    """Gives a folder the files that the pages take for granted."""
    for name in ("scenarios", "examples"):
        (folder / name).symlink_to(ROOT / name)
    for name in ("book.txt", "in.txt"):
        (folder / name).write_text("the tide goes out\nthe tide comes in\n")
    (folder / "job.py").write_text(JOB)
    (folder / "test_job.py").write_text(
        "import apache_beam as beam\n\n"
        "def test_totals():\n    with beam.Pipeline() as p:\n        p | beam.Create([1])\n"
    )
    shell(folder, "lowtide sweep scenarios/catalogue/defects/leaked-hold.yaml --out found")
    min((folder / "found").glob("*.ltr")).rename(folder / "hang.ltr")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page_do_what_it_says(page, tmp_path):
    furnish(tmp_path)
    for command, shown in commands_of(page):
        done = shell(tmp_path, command)
        code = expected_code(command, shown)
        assert done.returncode == code, f"{command}\n{done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, f"{command}\n{done.stderr}"
        printed = iter(done.stdout.splitlines())
        for line in shown:
            assert line in printed, f"{command} does not print\n{line}\nbut\n{done.stdout}"


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#: ]+)(?:#[^)]*)?\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
