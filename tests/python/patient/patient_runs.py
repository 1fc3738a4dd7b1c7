"""Runs patient programs, each plainly and with faults, and prints the tally of their verdicts.

    python tests/python/patient/patient_runs.py --programs 1000 --out patient

It exits with 1 if a run is other than ok or inconclusive. The programs stay in the --out folder.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from patient_programs import generate

from lowtide.host.command import fix_hash_order, run_command

#: A run that takes longer is listed, as is each that is not ok.
_SLOW_SECONDS = 5


def run(words: list[str]) -> dict[str, Any]:
    """The command's JSON. It runs in this process, so that all runs share one import of Beam."""
    stdout = os.dup(1)
    with tempfile.TemporaryFile() as printed:
        os.dup2(printed.fileno(), 1)
        try:
            run_command(["run", "--json", *words])
        finally:
            os.dup2(stdout, 1)
            os.close(stdout)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:  # The command leaves its servers unreaped.
                pass
        printed.seek(0)
        return dict(json.load(printed))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=1000, help="how many; each runs twice")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--out", type=Path, required=True, help="where the programs are written")
    parser.add_argument("flags", nargs="*", help="after --, more options of `lowtide run`")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)

    tally: Counter[str] = Counter()
    began = time.monotonic()
    for seed in range(options.first_seed, options.first_seed + options.programs):
        program, path = generate(seed), options.out / f"patient_{seed}.py"
        path.write_text(program.source)
        plain = [str(path), *options.flags]
        for words in (plain, [*plain, "--seed", str(seed), "--faults"]):
            started = time.monotonic()
            result = run(words)
            seconds = time.monotonic() - started
            verdict = result.get("verdict", "error")
            tally[verdict] += 1
            if verdict != "ok" or seconds > _SLOW_SECONDS:
                cause = result.get("error") or ", ".join(it["cause"] for it in result["blame"])
                about = f"{program.kind}; {program.rounds} rounds; {seconds:.0f} s"
                print(f"{verdict} [{cause}]: lowtide run {' '.join(words)}  # {about}", flush=True)
    print(f"{tally.total()} runs in {time.monotonic() - began:.0f} s")
    print(json.dumps(tally))
    return int(not set(tally) <= {"ok", "inconclusive"})


if __name__ == "__main__":
    fix_hash_order()
    sys.exit(main())
