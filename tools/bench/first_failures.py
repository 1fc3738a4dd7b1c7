"""Prints how many seeds a sweep needs to find the bug of each example that takes a variation.

    python tools/bench/first_failures.py

Each example is swept from 20 first seeds. It exits 1 if a median is over 10, or any try over 100.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples" / "beam"
TRIES, MOST_AT_MEDIAN, MOST = 20, 10, 100


def seeds_to_failure(programs: list[Path], first_seed: int) -> dict[str, int]:
    """One more than MOST for a program whose bug was not found."""
    with tempfile.TemporaryDirectory() as out:
        options = [f"--first-seed={first_seed}", f"--seeds={MOST}", f"--out={out}", "--no-shrink"]
        command = [sys.executable, "-m", "lowtide", "sweep", "--json", *options]
        command += map(str, programs)
        swept = subprocess.run(command, capture_output=True, check=False)
    report = json.loads(swept.stdout)
    if "error" in report:
        sys.exit(f"the sweep from seed {first_seed} failed: {report['error']}")
    return {
        Path(part["path"]).stem: min(
            (failure["seed"] - first_seed + 1 for failure in part["failures"]), default=MOST + 1
        )
        for part in report["inputs"]
    }


def main() -> int:
    programs = [*sorted(EXAMPLES.glob("assumes_*.py")), EXAMPLES / "mean_of_means.py"]
    needed: dict[str, list[int]] = defaultdict(list)
    for attempt in range(TRIES):
        for name, seeds in seeds_to_failure(programs, 1009 * attempt).items():
            needed[name].append(seeds)
    print("| example | median | worst |\n|---|--:|--:|")
    for name, seeds_of_tries in needed.items():
        print(f"| `{name}` | {statistics.median(seeds_of_tries):g} | {max(seeds_of_tries)} |")
    return any(
        statistics.median(each) > MOST_AT_MEDIAN or max(each) > MOST for each in needed.values()
    )


if __name__ == "__main__":
    sys.exit(main())
