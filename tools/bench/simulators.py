"""The simulator alone, beside SimGrid, turmoil, madsim and a bare Boost.Fiber yield."""

from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path

from measure import ROOT, Bench, duration, output_of, print_head, print_row, run

PEERS = ROOT / "tools/bench/peers"
WORK = {
    "ring": "a message round a ring of 8 nodes",
    "sleep": "a sleep of one of 100 tasks",
    "world": "start and stop of a 100-task world",
}


def build_rust_peers(target: Path) -> None:
    environment = {**os.environ, "RUSTFLAGS": "--cfg madsim", "CARGO_TARGET_DIR": str(target)}
    subprocess.run(
        ["cargo", "build", "--quiet", "--release"], cwd=PEERS, env=environment, check=True
    )


def crate_version(name: str) -> str:
    return str(re.findall(r'"=([\d.]+)"', (PEERS / name / "Cargo.toml").read_text())[0])


def count_for_half_a_second(program: Path, work: str) -> int:
    count = 200
    while (cpu_s := run([program, work, count]).cpu_s) < 0.1:
        count *= 4
    return max(1, round(count * 0.5 / cpu_s / 200)) * 200


def compare_peers(bench: Bench) -> None:
    target = Path(os.environ.get("CARGO_TARGET_DIR", bench.build / "cargo"))
    build_rust_peers(target)
    simgrid = output_of(["pkg-config", "--modversion", "simgrid"]).strip()
    programs = {
        "Lowtide": bench.build / "tools/bench/on-lowtide",
        f"SimGrid {simgrid}": bench.build / "tools/bench/on-simgrid",
        f"turmoil {crate_version('turmoil')}": target / "release/on-turmoil",
        f"madsim {crate_version('madsim')}": target / "release/on-madsim",
    }
    print_head("one", *programs, "fastest peer / Lowtide (target 3)")
    for work, title in WORK.items():
        counts = [count_for_half_a_second(program, work) for program in programs.values()]
        full = [(program, work, n) for program, n in zip(programs.values(), counts, strict=True)]
        costs = bench.costs(*full, *((program, work, 0) for program in programs.values()))
        each_s = [(costs[i].cpu_s - costs[i + len(full)].cpu_s) / n for i, n in enumerate(counts)]
        print_row(title, *map(duration, each_s), f"{min(each_s[1:]) / each_s[0]:.1f}")


def compare_yield(bench: Bench) -> None:
    command = [
        str(bench.build / "tools/bench/sim_bench"),
        "--benchmark_filter=^(bare_fiber_yield|step)/",
        f"--benchmark_repetitions={max(bench.rounds, 2)}",
        "--benchmark_enable_random_interleaving=true",
        "--benchmark_min_time=0.2",
        "--benchmark_format=json",
    ]
    cpu_s = {
        row["run_name"]: row["cpu_time"] * 1e-9
        for row in json.loads(output_of(command))["benchmarks"]
        if row.get("aggregate_name") == "median"
    }
    print_head(
        "one scheduling step", "Lowtide", "bare Boost.Fiber yield", "ratio (target 2 at most)"
    )
    for tasks in (8, 256):
        for policy in ("fifo", "uniform"):
            step_s, bare_s = cpu_s[f"step/{policy}/{tasks}"], cpu_s[f"bare_fiber_yield/{tasks}"]
            title = f"{policy}, {tasks} tasks"
            print_row(title, duration(step_s), duration(bare_s), f"{step_s / bare_s:.2f}")
