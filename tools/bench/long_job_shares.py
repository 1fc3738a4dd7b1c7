"""Prints how many seeds find each defect of a drain or a stop, in its job and a 1,000 times longer.

    python tools/bench/long_job_shares.py

It exits 1 if the longer job's share is less than a third of the other's.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

DEFECTS = Path(__file__).parents[2] / "scenarios" / "catalogue" / "defects"
#: For each: the seeds to run, and the text to replace to make its job longer.
LONGER = {
    "drain-not-delivered": (400, "drain: 1500ms", "drain: 1500s"),
    "end-of-time-overflow": (50, "count: 12,", "count: 12000,"),
    "final-commit-skipped": (400, "count: 12,", "count: 12000,"),
    "pending-work-dropped": (200, "rounds: 5}", "rounds: 5000}"),
    "source-not-stopped": (50, "drain: 5s", "drain: 5000s"),
    "stop-handshake-stuck": (400, "count: 3}", "count: 3000, every: 1s}"),
}


def seeds_that_find(defect: str, scenario: str, seeds: int) -> int:
    with tempfile.TemporaryDirectory() as out:
        path = Path(out, "job.yaml")
        path.write_text(scenario)
        options = [f"--seeds={seeds}", f"--out={out}", "--keep-going", "--no-shrink"]
        command = [sys.executable, "-m", "lowtide", "sweep", "--json", *options, str(path)]
        swept = subprocess.run(command, capture_output=True, check=False)
    [part] = json.loads(swept.stdout)["inputs"]
    return sum(
        failure["count"]
        for failure in part["failures"]
        if failure["verdict"] in ("hang", "wrong") and failure["blame"][0]["cause"] == defect
    )


def main() -> int:
    print("| defect | seeds | as it is | 1,000 times as long |\n|---|--:|--:|--:|")
    holds = True
    for defect, (seeds, old, new) in LONGER.items():
        scenario = (DEFECTS / f"{defect}.yaml").read_text()
        if old not in scenario:
            sys.exit(f"{defect}.yaml no longer has '{old}'")
        short = seeds_that_find(defect, scenario, seeds)
        long = seeds_that_find(defect, scenario.replace(old, new), seeds)
        print(f"| {defect} | {seeds} | {short} | {long} |", flush=True)
        holds = holds and 0 < short <= 3 * long
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
