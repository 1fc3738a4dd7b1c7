"""A small Beam Java program, beside the DirectRunner in a warm JVM. Times are by the wall clock."""

from __future__ import annotations

import subprocess

from measure import ROOT, Bench, Command, duration, print_head, print_row

PROGRAM = "bench.HourlySums"


def compare_java(bench: Bench) -> None:
    output = bench.scratch / "java"
    listing = output / "classpath.txt"
    subprocess.run(
        [
            *("mvn", "--batch-mode", "--quiet", "--file", str(ROOT / "tools/bench/java/pom.xml")),
            *(f"-Dlowtide.output={output}", f"-Dmdep.outputFile={listing}", "compile"),
            "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
        ],
        check=True,
    )
    classpath = f"{output}/classes:{listing.read_text()}"

    def sweep(seeds: int) -> Command:
        options: Command = ["--seeds", seeds, "--jobs", 1, "--out", bench.scratch / "sweep"]
        return [bench.lowtide, "sweep", PROGRAM, "--classpath", classpath, *options]

    def rerun(times: int) -> Command:
        return ["java", "-cp", classpath, PROGRAM, times]

    # The difference between two counts leaves out start-up and the first, slow runs.
    few_seeds, many_seeds, few_runs, many_runs = bench.briefly().costs(
        sweep(50), sweep(250), rerun(50), rerun(150)
    )
    seed_s = (many_seeds.wall_s - few_seeds.wall_s) / 200
    run_s = (many_runs.wall_s - few_runs.wall_s) / 100
    print_head("work", "Lowtide", "DirectRunner 2.73.0", "peer / Lowtide")
    title = "one more seed, or run, of a small Java program"
    print_row(title, duration(seed_s), duration(run_s), f"{run_s / seed_s:.1f}")
