"""The manual's commands work, and print what it says that they print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = re.compile(r"(?: {4}|\$ )((?:scripts/lowtide|lowtide|cat|cp|sed|python job\.py) \S.*)")
DIFF = re.compile(r"^```diff\n--- (\S+)\n@@\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These need a broker or a compiled Java project, or have a placeholder.
NOT_RUNNABLE = re.compile(r"--real\b|--classpath\b|\bFILE\b")
VERDICT_CODES = {"ok": 0, "wrong": 1, "hang": 3, "inconclusive": 4}
# What the words of a command imply about its exit code. The first that matches counts.
IMPLIED_CODES = {
    r"^lowtide view ": 0,
    r"^lowtide diff ": 6,
    r"\bhang(\.shrunk)?\.ltr": 3,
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


def commands_of(text):
    """Each command, with the lines of output that the text shows under it."""
    found = []
    shown = None
    for line in text.splitlines():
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


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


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


def furnish(folder, commands):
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
    first_use = next((command for command, _ in commands if "hang.ltr" in command), None)
    if first_use and "--record hang.ltr" not in first_use:
        shell(folder, "lowtide sweep scenarios/catalogue/defects/leaked-hold.yaml --out found")
        min((folder / "found").glob("*.ltr")).rename(folder / "hang.ltr")


def check_command(folder, command, shown):
    done = shell(folder, command)
    code = expected_code(command, shown)
    assert done.returncode == code, f"{command}\n{done.stdout}{done.stderr}"
    assert "Traceback" not in done.stderr, f"{command}\n{done.stderr}"
    printed = iter(done.stdout.splitlines())
    for line in shown:
        assert line in printed, f"{command} does not print\n{line}\nbut\n{done.stdout}"


def apply_diff(file, hunks):
    """The pages' hunks have no line numbers, so each must fit in exactly one place."""
    text = file.read_text()
    for hunk in hunks.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if line[0] != "+")
        assert text.count(old) == 1, f"{file.name} does not have this once:\n{old}"
        text = text.replace(old, "".join(line[1:] for line in lines if line[0] != "-"))
    file.write_text(text)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands_of(page.read_text())], ids=lambda page: page.name
)
def test_the_commands_of_a_page_do_what_it_says(page, tmp_path):
    furnish(tmp_path, commands_of(page.read_text()))
    parts = iter(DIFF.split(page.read_text()))
    for text in parts:
        for command, shown in commands_of(text):
            check_command(tmp_path, command, shown)
        if name := next(parts, None):
            apply_diff(tmp_path / name, next(parts))


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    for path, anchor in re.findall(r"\]\(([^)#: ]*)(?:#([^)]*))?\)", prose_of(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name} links to {target}#{anchor}"
        for page in PAGES
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links_of(PAGES[0])}
