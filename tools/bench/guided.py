"""How soon a guided sweep finds each rare defect, beside plain seeds."""

from __future__ import annotations

import json
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import ROOT, Bench, Command, duration, print_head, print_row, run

TRIES = 10
MOST_RUNS = 500_000
#: A plain sweep goes on to its third failure, so it is made in pieces.
PIECE_SEEDS = 5_000
FIRST_SEED = 1_000_000_000
EXIT_CODES = 0, 1, 3


@dataclass(frozen=True)
class Search:
    runs: int
    cpu_s: float


def _sweep(
    bench: Bench, scenario: Path, first: int, seeds: int, *more: str
) -> tuple[Search, int | None]:
    """Also gives the seed of its first failure."""
    out = bench.scratch / f"search-{scenario.stem}-{first}-{len(more)}"
    options: Command = ["--first-seed", first, "--seeds", seeds, "--jobs", 1, "--no-shrink", *more]
    cost = run([bench.lowtide, "sweep", scenario, "--out", out, *options], *EXIT_CODES)
    report = json.loads((out / "report.json").read_text())
    return Search(report["runs"], cost.cpu_s), report["seed"]


def _plain(bench: Bench, scenario: Path, start: int) -> Search:
    """The runs after the first failure are not charged for."""
    spent_s = 0.0
    for first in range(start, start + MOST_RUNS, PIECE_SEEDS):
        piece, failed = _sweep(bench, scenario, first, PIECE_SEEDS)
        if failed is not None:
            needed = failed - first + 1
            return Search(first - start + needed, spent_s + piece.cpu_s * needed / piece.runs)
        spent_s += piece.cpu_s
    return Search(MOST_RUNS, spent_s)


def _guided(bench: Bench, scenario: Path, start: int) -> Search:
    return _sweep(bench, scenario, start, MOST_RUNS, "--guided")[0]


def compare_guided(bench: Bench) -> None:
    print_head("defect", "seeds find it in", "seeds", "guided", "guided is")
    starts = range(FIRST_SEED, FIRST_SEED + TRIES * MOST_RUNS, MOST_RUNS)
    for scenario in sorted((ROOT / "scenarios/catalogue/rare").glob("*.yaml")):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            both = [
                list(pool.map(partial(way, bench, scenario), starts)) for way in (_plain, _guided)
            ]
        times_s = [statistics.median(each.cpu_s for each in tries) for tries in both]
        medians = [
            f"{duration(time_s)}, {statistics.median(each.runs for each in tries):,.0f} runs"
            for time_s, tries in zip(times_s, both, strict=True)
        ]
        rarity = f"1 of {round(statistics.mean(each.runs for each in both[0]), -2):,.0f}"
        print_row(
            f"`{scenario.stem}`", rarity, *medians, f"{times_s[0] / times_s[1]:.1f} times as fast"
        )
