"""Runs commands as whole processes, and says what they cost."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Command = Sequence[str | int | Path]

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    peak_mb: float


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    rounds: int
    released: Path  # The build folder of the last release.

    @property
    def lowtide(self) -> Path:
        return self.build / "lowtide"

    def as_released(self) -> Bench:
        return replace(self, build=self.released)

    def in_python(self, *words: str | int | Path) -> Command:
        return [
            "env",
            f"PYTHONPATH={self.build / 'python'}",
            sys.executable,
            "-m",
            "lowtide",
            *words,
        ]

    def briefly(self) -> Bench:
        """For commands that take long."""
        return replace(self, rounds=min(self.rounds, 3))

    def sweep(self, scenario: Path, seeds: int, jobs: int = 1) -> Command:
        options: Command = ["--seeds", seeds, "--jobs", jobs, "--out", self.scratch / "sweep"]
        return [self.lowtide, "sweep", scenario, *options]

    def costs(self, *commands: Command, exit_code: int = 0) -> list[Cost]:
        """The least cost of each, as other work on a machine only ever adds. They take turns."""
        rounds = [[run(command, exit_code) for command in commands] for _ in range(self.rounds)]
        return [
            Cost(
                min(cost.cpu_s for cost in each),
                min(cost.wall_s for cost in each),
                min(cost.peak_mb for cost in each),
            )
            for each in zip(*rounds, strict=True)
        ]


def spread(values: Sequence[float], form: str) -> str:
    """The median, and the range."""
    median = statistics.median(values)
    return f"{median:{form}} ({min(values):{form}} to {max(values):{form}})"


def run(command: Command, *exit_codes: int) -> Cost:
    """A command that ends otherwise than expected has measured nothing, so that is an error."""
    # A child of this process would count this process's memory as its own; one of `time` does not.
    with tempfile.NamedTemporaryFile("r") as peak_kb, tempfile.TemporaryFile("w+") as output:
        words = ["/usr/bin/time", "-qf", "%M", "-o", peak_kb.name, *map(str, command)]
        start_s = time.perf_counter()
        with subprocess.Popen(words, stdout=output, stderr=output) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        wall_s = time.perf_counter() - start_s
        if child.returncode not in (exit_codes or (0,)):
            output.seek(0)
            raise SystemExit(f"{' '.join(words[5:])} failed:\n{output.read()}")
        return Cost(usage.ru_utime + usage.ru_stime, wall_s, int(peak_kb.read()) / 1024)


def output_of(command: Command) -> str:
    return subprocess.run([*map(str, command)], capture_output=True, text=True, check=True).stdout


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
