"""What it costs to divide a sweep among the tests of a pytest suite."""

from __future__ import annotations

import os
import resource
import statistics
import sys
import time
from contextlib import suppress

from measure import Bench, Command, duration, print_head, print_row, run, spread

from lowtide.host.processes import adopt_orphans

TESTS, SEEDS = 20, 20
HEAD = """\
import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to

def check(number):
    with beam.Pipeline() as p:
        sums = p | beam.Create([("a", number), ("a", 1), ("b", 2)]) | beam.CombinePerKey(sum)
        assert_that(sums, equal_to([("a", number + 1), ("b", 2)]))
"""


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _cost(command: Command) -> tuple[float, float]:
    """The processor time of all its descendants, and the wall time."""
    cpu_s, start_s = _children_cpu_s(), time.perf_counter()
    run(command)
    wall_s = time.perf_counter() - start_s
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return _children_cpu_s() - cpu_s, wall_s


def compare_suite(bench: Bench) -> None:
    adopt_orphans()
    program, suite = bench.scratch / "job.py", bench.scratch / "test_job.py"
    program.write_text(HEAD + "check(0)\n")
    suite.write_text(HEAD + "".join(f"def test_{n}(): check({n})\n" for n in range(TESTS)))
    out = bench.scratch / "out"
    sweep: Command = [sys.executable, "-m", "lowtide", "sweep", program, f"--out={out}"]
    tests: Command = [sys.executable, "-m", "pytest", "-p", "lowtide.pytest_plugin", suite]
    pairs = [
        (
            _cost([*tests, "--lowtide-all", f"--lowtide-seeds={SEEDS}", f"--lowtide-out={out}"]),
            _cost([*sweep, f"--seeds={TESTS * SEEDS}"]),
        )
        for _ in range(bench.briefly().rounds)
    ]
    print_head("time", f"{TESTS} tests of {SEEDS} seeds", "one sweep of as many", "ratio")
    for index, name in enumerate(["processor", "wall"]):
        print_row(
            name,
            duration(statistics.median(ours[index] for ours, _ in pairs)),
            duration(statistics.median(theirs[index] for _, theirs in pairs)),
            spread([ours[index] / theirs[index] for ours, theirs in pairs], ".2f"),
        )
