"""The whole engine with its checkers: runs a second, simulated time, recording and cores."""

from __future__ import annotations

import json

from measure import ROOT, Bench, output_of, print_head, print_row

SMALL = ROOT / "tools/bench/scenarios/small.yaml"
STREAM = ROOT / "tools/bench/scenarios/stream.yaml"


def measure_throughput(bench: Bench) -> None:
    print_head("work", "measured")
    seeds = 3000
    one, two = bench.costs(bench.sweep(SMALL, seeds), bench.sweep(SMALL, seeds, jobs=2))
    print_row(
        "4 workers, 5 stages, 100 records, with faults and checkers",
        f"{seeds / one.cpu_s:,.0f} runs/s per core",
    )
    print_row("the same on two cores", f"{one.wall_s / two.wall_s:.2f} times one")

    (hour,) = bench.costs([bench.lowtide, "run", STREAM])
    print_row(
        "an hour of streaming, one record a second, 4 workers",
        f"{3600 / hour.cpu_s:,.0f} times real time",
    )

    recording = bench.scratch / "stream.ltr"
    output_of([bench.lowtide, "run", STREAM, "--record", recording, "--", "--seconds", "10800"])
    transitions = json.loads(output_of([bench.build / "tools/bench/count-transitions", recording]))
    print_row(
        "the whole recording, for each watermark transition",
        f"{recording.stat().st_size / transitions:.1f} bytes",
    )
