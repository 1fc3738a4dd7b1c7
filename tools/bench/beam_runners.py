"""Beam programs, beside FnApiRunner: the quickest runner that Beam's package has.

Times are by the wall clock, as the processes that run seeds are not all children of the command.
"""

from __future__ import annotations

import importlib.metadata
import random
import statistics
import sys
from pathlib import Path

from measure import ROOT, Bench, Command, duration, print_head, print_row, spread

SMALL_PROGRAM = ROOT / "tools/bench/programs/hourly_sums.py"
LOWTIDE = [sys.executable, "-m", "lowtide"]
PEER = "--runner=FnApiRunner"


def write_text(path: Path, size: int) -> None:
    """Lines of ten words, whose frequencies follow Zipf's law as those of prose do."""
    draws = random.Random(0)
    words = ["".join(draws.choices("etaoinshrdlu", k=draws.randint(2, 9))) for _ in range(30_000)]
    chosen = draws.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=size // 3)
    lines = (" ".join(chosen[first : first + 10]) for first in range(0, len(chosen), 10))
    path.write_text("\n".join(lines)[:size])


def compare_beam(bench: Bench) -> None:
    def sweep(seeds: int) -> Command:
        return [*LOWTIDE, *bench.sweep(SMALL_PROGRAM, seeds)[1:]]

    def rerun(times: int) -> Command:
        return [sys.executable, SMALL_PROGRAM, PEER, "--repeat", times]

    beam = importlib.metadata.distribution("apache-beam")
    print_head("work", "Lowtide", f"FnApiRunner {beam.version}", "peer / Lowtide", "target")

    # The difference between two counts leaves out start-up, which a warm process does not pay.
    few_seeds, many_seeds, few_runs, many_runs = bench.briefly().costs(
        sweep(5), sweep(105), rerun(2), rerun(22)
    )
    seed_s = (many_seeds.wall_s - few_seeds.wall_s) / 100
    run_s = (many_runs.wall_s - few_runs.wall_s) / 20
    title = "one more seed, or run, of a small program"
    print_row(title, duration(seed_s), duration(run_s), f"{run_s / seed_s:.1f}", "5")

    text = bench.scratch / "text.txt"
    write_text(text, 10_000_000)
    example = str(beam.locate_file("apache_beam/examples/wordcount.py"))
    files: Command = ["--input", text, "--output", bench.scratch / "counts"]
    pairs = bench.pairs(
        [*LOWTIDE, "run", example, "--", *files],
        [sys.executable, example, PEER, *files],
        count=bench.rounds,
    )
    print_row(
        "Beam's word count on 10 MB",
        duration(statistics.median(ours.wall_s for ours, _ in pairs)),
        duration(statistics.median(theirs.wall_s for _, theirs in pairs)),
        spread([theirs.wall_s / ours.wall_s for ours, theirs in pairs], ".2f"),
        "1",
    )
