"""Checks the rows of `survey.py` against `reasons.yaml`. `tally.py FILE...` also prints a table."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import yaml

_GROUPS = yaml.safe_load(Path(__file__).with_name("reasons.yaml").read_text(encoding="utf-8"))
#: The tests that each section of the file excuses.
EXCUSED = {
    section: {test for group in groups for test in group["tests"]}
    for section, groups in _GROUPS.items()
}


def passed(row):
    """On Lowtide, a test counts only if it started a job there."""
    return row["status"] == "passed" and row.get("jobs", row["pipelines"]) > 0


def _complaint(row):
    excused = row["test"] in EXCUSED["without_faults"]
    if row["verdict"] in ("hang", "inconclusive") and not excused:
        return f"its verdict is {row['verdict']}"
    if not row.get("replays", True):
        return "it does not replay"
    if passed(row):
        return "it no longer needs its reason" if excused else None
    if row["seed"]:
        excused = row["test"] in EXCUSED["side_effects"] | EXCUSED["with_faults"]
    return None if excused else f"it fails and has no reason\n{row['detail']}"


def complaints(rows):
    return [
        f"{row['test']}, seed {row['seed']}: {complaint}"
        for row in rows
        if row["runner"] == "lowtide" and row["status"] != "skipped" and row["pipelines"]
        if (complaint := _complaint(row))
    ]


def table(rows):
    passes, fail_with_faults = defaultdict(set), set()
    for row in rows:
        if not row.get("seed") and passed(row):
            passes[row["runner"]].add(row["test"])
        elif row.get("seed") and not passed(row):
            fail_with_faults.add(row["test"])
    local = {runner: tests for runner, tests in passes.items() if runner != "lowtide"}
    any_local = set().union(*local.values())
    lowtide = passes["lowtide"]
    columns = local | {
        "any of them": any_local,
        "of those, Lowtide": any_local & lowtide,
        "exempt from faults": any_local & EXCUSED["side_effects"],
        "of the rest, Lowtide with faults": (
            any_local & lowtide - fail_with_faults - EXCUSED["side_effects"]
        ),
        "only Lowtide": lowtide - any_local,
    }
    lines = [["suite", *columns], ["---"] * (len(columns) + 1)]
    for suite in [*dict.fromkeys(row["test"].split(".")[0] for row in rows), ""]:
        counts = (sum(test.startswith(suite) for test in tests) for tests in columns.values())
        lines.append([suite or "all", *map(str, counts)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main():
    rows = [
        json.loads(line) for name in sys.argv[1:] for line in Path(name).read_bytes().splitlines()
    ]
    found = complaints(rows)
    print(table(rows), *found, sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
