"""How time and memory grow with each dimension of the work."""

from __future__ import annotations

import json
from collections.abc import Callable

from measure import Bench, Command, duration, print_head, print_row
from throughput import STREAM

Transform = dict[str, str | int]

COUNT: list[Transform] = [{"kind": "combine", "op": "count"}]
DIMENSIONS = {
    "records": (200_000, 2_000_000),
    "keys": (100_000, 1_000_000),
    "timers": (100_000, 1_000_000),
    "stages": (100, 1000),
    "workers": (25, 256),
    "seconds between records": (1, 2_592_000),
    "recorded seconds": (36_000, 360_000),
    "seeds": (100_000, 1_000_000),
}


def numbers(count: int, keys: int) -> Transform:
    return {"kind": "sequence", "count": count, "keys": keys}


def commands_of_growth(bench: Bench) -> dict[str, Callable[[int], Command]]:
    def scenario(pipeline: list[Transform], workers: int = 4) -> str:
        path = bench.scratch / f"growth-{len(list(bench.scratch.iterdir()))}.yaml"
        named = [{"name": f"T{i}", **transform} for i, transform in enumerate(pipeline)]
        path.write_text(
            json.dumps({"version": 1, "pipeline": named, "cluster": {"workers": workers}})
        )
        return str(path)

    def run(pipeline: list[Transform], workers: int = 4) -> Command:
        return [bench.lowtide, "run", scenario(pipeline, workers)]

    def stream(seconds: int) -> Command:
        record = ["--record", str(bench.scratch / "long.ltr")]
        return [bench.lowtide, "run", STREAM, *record, "--", "--seconds", seconds]

    def seeds(count: int) -> Command:
        return bench.sweep(bench.scratch / scenario([numbers(1, 1)], workers=1), count)

    ticker: Transform = {"kind": "ticker", "domain": "event", "period": "1s", "rounds": 1}
    reshuffle: Transform = {"kind": "reshuffle"}
    return {
        "records": lambda n: run([numbers(n, 100), *COUNT]),
        "keys": lambda n: run([numbers(n, n), *COUNT]),
        "timers": lambda n: run([numbers(n, n), ticker]),
        "stages": lambda n: run([numbers(2000, 1), *[reshuffle] * n]),
        "workers": lambda n: run([numbers(100_000, 10_000), *COUNT], n),
        "seconds between records": lambda n: run([numbers(3600, 10) | {"every": f"{n}s"}, *COUNT]),
        "recorded seconds": stream,
        "seeds": seeds,
    }


def measure_growth(bench: Bench) -> None:
    """The table of targets has the first three dimensions."""
    commands = commands_of_growth(bench)
    print_head("dimension", "from, to", "CPU time", "times", "peak memory", "times")
    for name, (few, many) in list(DIMENSIONS.items())[3:]:
        small, large = bench.briefly().costs(commands[name](few), commands[name](many))
        print_row(
            name,
            f"{few:,}, {many:,}",
            f"{duration(small.cpu_s)}, {duration(large.cpu_s)}",
            f"{large.cpu_s / small.cpu_s:.1f}",
            f"{small.peak_mb:.0f} MB, {large.peak_mb:.0f} MB",
            f"{large.peak_mb / small.peak_mb:.1f}",
        )
