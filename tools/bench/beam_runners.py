"""Beam programs, beside FnApiRunner: the quickest runner that Beam's package has.

Times are by the wall clock, as the processes that run seeds are not all children of the command.
"""

from __future__ import annotations

import importlib.metadata
import random
import sys
from pathlib import Path

from measure import ROOT, Bench, Command

SMALL_PROGRAM = ROOT / "tools/bench/programs/hourly_sums.py"
PEER = "--runner=FnApiRunner"


def write_text(path: Path, size: int) -> None:
    """Lines of ten words, whose frequencies follow Zipf's law as those of prose do."""
    draws = random.Random(0)
    words = ["".join(draws.choices("etaoinshrdlu", k=draws.randint(2, 9))) for _ in range(30_000)]
    chosen = draws.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=size // 3)
    lines = (" ".join(chosen[first : first + 10]) for first in range(0, len(chosen), 10))
    path.write_text("\n".join(lines)[:size])


def small_program_times(bench: Bench) -> tuple[float, float]:
    """The seconds of one more seed, and of one more run on the peer."""

    def sweep(seeds: int) -> Command:
        return bench.in_python(*bench.sweep(SMALL_PROGRAM, seeds)[1:])

    def rerun(times: int) -> Command:
        return [sys.executable, SMALL_PROGRAM, PEER, "--repeat", times]

    # The difference between two counts leaves out start-up, which a warm process does not pay.
    few_seeds, many_seeds, few_runs, many_runs = bench.briefly().costs(
        sweep(5), sweep(105), rerun(2), rerun(22)
    )
    return (many_seeds.wall_s - few_seeds.wall_s) / 100, (many_runs.wall_s - few_runs.wall_s) / 20


def word_count_times(bench: Bench) -> tuple[float, float]:
    """With start-up, under Lowtide and on the peer."""
    text = bench.scratch / "text.txt"
    write_text(text, 10_000_000)
    beam = importlib.metadata.distribution("apache-beam")
    example = str(beam.locate_file("apache_beam/examples/wordcount.py"))
    files: Command = ["--input", text, "--output", bench.scratch / "counts"]
    ours, theirs = bench.briefly().costs(
        bench.in_python("run", example, "--", *files), [sys.executable, example, PEER, *files]
    )
    return ours.wall_s, theirs.wall_s
