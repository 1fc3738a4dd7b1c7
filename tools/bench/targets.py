"""What a user waits for, each as a ratio to a peer or to the last release, beside its target."""

from __future__ import annotations

import json
import re
from pathlib import Path

from beam_runners import small_program_times, word_count_times
from growth import DIMENSIONS, commands_of_growth
from measure import ROOT, Bench, Command, duration, print_head, print_row, run
from throughput import SMALL, STREAM

LOOPING_TIMER = ROOT / "tools/bench/programs/looping_timer.py"
LATE_HANG = ROOT / "tools/bench/scenarios/late_hang.yaml"
HANG = 3


def _row(work: str, ours_s: float, peers_s: float, peer: str, target: str) -> None:
    measured = f"{duration(ours_s)}; {peer} {duration(peers_s)}"
    print_row(work, measured, f"{peers_s / ours_s:.2f} times as fast", target)


def _drain_sweep(bench: Bench) -> None:
    words: Command = [
        "sweep",
        LOOPING_TIMER,
        "--drain",
        "--seeds",
        50,
        "--out",
        bench.scratch / "d",
    ]
    ours, released = bench.briefly().costs(
        bench.in_python(*words), bench.as_released().in_python(*words), exit_code=HANG
    )
    _row("a drain sweep of a looping timer", ours.wall_s, released.wall_s, "released", "5")


def _step_times(bench: Bench) -> None:
    builds = bench, bench.as_released()
    sweeps = [each.sweep(SMALL, 2000) for each in builds]
    step_s = []
    for sweep, cost in zip(sweeps, bench.costs(*sweeps), strict=True):
        run(sweep)
        report = json.loads((bench.scratch / "sweep/report.json").read_text())
        step_s.append(cost.cpu_s / report["inputs"][0]["steps"])
    _row(
        "a step of the small scenario, with faults and checkers",
        step_s[0],
        step_s[1],
        "released",
        "2",
    )


def _bisection(bench: Bench) -> None:
    commands: list[Command] = []
    for number, each in enumerate((bench, bench.as_released())):
        recording = bench.scratch / f"late-{number}.ltr"
        run([each.lowtide, "run", LATE_HANG, "--record", recording], HANG)
        commands.append([each.lowtide, "bisect", recording])
    ours, released = bench.briefly().costs(*commands, exit_code=HANG)
    _row("`bisect` of a failure after 100,000 steps", ours.wall_s, released.wall_s, "released", "5")


def _growth(bench: Bench) -> None:
    commands = commands_of_growth(bench)
    for name in ("records", "keys", "timers"):
        few, many = DIMENSIONS[name]
        small, large = bench.briefly().costs(commands[name](few), commands[name](many))
        if name != "records":
            memory = f"{small.peak_mb:.0f} MB for {few:,}; {large.peak_mb:.0f} MB for {many:,}"
            each = (large.peak_mb - small.peak_mb) * 2**20 / (many - few)
            print_row(f"one more {name[:-1]}", memory, f"{each:.0f} bytes", "600 at most")
        times = f"{duration(small.cpu_s)} for {few:,}; {duration(large.cpu_s)} for {many:,}"
        ratio = f"{large.cpu_s / small.cpu_s:.1f} times the time"
        print_row(f"ten times the {name}", times, ratio, "12 at most")


def _instructions(command: Command, counts: Path) -> int:
    run(["valgrind", "--tool=callgrind", f"--callgrind-out-file={counts}", *command])
    (total,) = re.findall(r"^totals: (\d+)", counts.read_text(), re.MULTILINE)
    return int(total)


def _recording(bench: Bench) -> None:
    stream: Command = [bench.lowtide, "run", STREAM]
    plain, recorded = (
        _instructions(command, bench.scratch / "counts")
        for command in (stream, [*stream, "--record", bench.scratch / "counted.ltr"])
    )
    counts = f"{recorded / 1e6:.0f} million instructions; {plain / 1e6:.0f} million without"
    print_row(
        "recording an hour of streaming", counts, f"{recorded / plain - 1:.1%} more", "under 10%"
    )


def measure_targets(bench: Bench) -> None:
    print_head("work", "measured", "result", "target")
    _row("a seed of a small Python program", *small_program_times(bench), "FnApiRunner", "30")
    _row("Beam's word count on 10 MB", *word_count_times(bench), "FnApiRunner", "1.2")
    for measure in (_drain_sweep, _step_times, _bisection, _growth, _recording):
        measure(bench)
