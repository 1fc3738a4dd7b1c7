"""The whole engine with its checkers: runs a second, simulated time, recording and cores."""

from __future__ import annotations

import json

from measure import ROOT, Bench, output_of, print_head, print_row, spread

SMALL = ROOT / "tools/bench/scenarios/small.yaml"
STREAM = ROOT / "tools/bench/scenarios/stream.yaml"


def measure_throughput(bench: Bench) -> None:
    print_head("work", "measured", "target")
    seeds = 3000
    one, two = bench.costs(bench.sweep(SMALL, seeds), bench.sweep(SMALL, seeds, jobs=2))
    print_row(
        "4 workers, 5 stages, 100 records, with faults and checkers",
        f"{seeds / one.cpu_s:,.0f} runs/s per core",
        "2,000",
    )
    print_row("the same on two cores", f"{one.wall_s / two.wall_s:.2f} times one", "1.8")

    (hour,) = bench.costs([bench.lowtide, "run", STREAM])
    print_row(
        "an hour of streaming, one record a second, 4 workers",
        f"{3600 / hour.cpu_s:,.0f} times real time",
        "10,000",
    )

    recording = bench.scratch / "stream.ltr"
    long = ["--", "--seconds", "10800"]
    pairs = bench.pairs(
        [bench.lowtide, "run", STREAM, *long],
        [bench.lowtide, "run", STREAM, "--record", recording, *long],
        count=6 * bench.rounds,
    )
    slowdown = spread([on.cpu_s / off.cpu_s - 1 for off, on in pairs], ".0%")
    print_row("three such hours, slower when recorded", slowdown, "under 10%")
    transitions = json.loads(output_of([bench.build / "tools/bench/count-transitions", recording]))
    print_row(
        "the whole recording, for each watermark transition",
        f"{recording.stat().st_size / transitions:.1f} bytes",
        "8 at most",
    )
