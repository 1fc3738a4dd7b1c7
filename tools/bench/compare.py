"""Prints the tables of docs/performance.md. `scripts/bench` builds what it needs and runs it."""

from __future__ import annotations

import argparse
import os
import re
import tempfile
from pathlib import Path

from growth import measure_growth
from guided import compare_guided
from java_runners import compare_java
from measure import Bench, output_of
from pytest_suite import compare_suite
from simulators import compare_peers, compare_yield
from targets import measure_targets
from throughput import measure_throughput

TABLES = {
    "targets": measure_targets,
    "guided": compare_guided,
    "peers": compare_peers,
    "step": compare_yield,
    "engine": measure_throughput,
    "java": compare_java,
    "pytest": compare_suite,
    "growth": measure_growth,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a release build folder")
    parser.add_argument("--released", type=Path, required=True, help="that of the last release")
    parser.add_argument(
        "--rounds", type=int, default=7, help="runs of each command; of slow ones, 3 at most"
    )
    parser.add_argument(
        "--only", action="append", choices=TABLES, help="one table; may be repeated"
    )
    arguments = parser.parse_args()

    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{os.cpu_count()} cores of {processor[1] if processor else 'an unknown processor'}")
    print(output_of(["c++", "--version"]).splitlines()[0])
    print(f"The fastest of {arguments.rounds} interleaved runs, or the median and range of pairs.")
    print("Times are CPU time, but for cores, Beam and bisect.")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            arguments.build.resolve(), Path(scratch), arguments.rounds, arguments.released.resolve()
        )
        for name in arguments.only or TABLES:
            TABLES[name](bench)


if __name__ == "__main__":
    main()
