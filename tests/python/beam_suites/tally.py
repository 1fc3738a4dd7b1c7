"""Checks the rows of `survey.py` against `reasons.yaml`. `tally.py FILE...` also prints a table."""

import json
import sys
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
    if row.get("verdict") in ("hang", "inconclusive") and not excused:
        return f"its verdict is {row['verdict']}"
    if not row.get("replays", True):
        return "it does not replay"
    if passed(row):
        return "it no longer needs its reason" if excused and not row["seed"] else None
    if row["seed"]:
        excused |= row["test"] in EXCUSED["side_effects"] | EXCUSED["with_faults"]
    if row["seed"] and row["runner"] == "lowtide":
        excused |= row["test"] in EXCUSED["with_variations"]
    return None if excused else f"it fails and has no reason\n{row['detail']}"


def complaints(rows):
    return [
        f"{row['test']}, seed {row['seed']}: {complaint}"
        for row in rows
        if row["runner"] in ("lowtide", "faults-alone")
        and row["status"] != "skipped"
        and row["pipelines"]
        if (complaint := _complaint(row))
    ]


def _passes(rows, runner, with_faults=False):
    """The tests that ran, and passed under every seed."""
    rows = [row for row in rows if row["runner"] == runner and bool(row.get("seed")) == with_faults]
    return {row["test"] for row in rows} - {row["test"] for row in rows if not passed(row)}


def table(rows):
    local = {runner: _passes(rows, runner) for runner in ("fn-api", "bundle-based", "prism")}
    any_local = set().union(*local.values())
    lowtide = _passes(rows, "lowtide")
    held_to_faults = any_local - EXCUSED["side_effects"]
    with_faults = _passes(rows, "lowtide", True) | _passes(rows, "faults-alone", True)
    columns = local | {
        "any": any_local,
        "Lowtide": any_local & lowtide,
        "not exempt": held_to_faults,
        "with faults": held_to_faults & lowtide & with_faults,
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
