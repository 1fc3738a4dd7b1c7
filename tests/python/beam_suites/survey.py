"""Runs Beam's suites on Lowtide or on one of Beam's local runners, and prints a JSON line a test.

    survey.py lowtide|faults-alone [--fault-seeds N] [NAME_PART]...
    survey.py strict --fault-seeds N [NAME_PART]...
    survey.py fn-api|bundle-based [NAME_PART]...
    survey.py prism --prism PROGRAM [NAME_PART]...

Beam is imported once, and each run gets a fork. On Lowtide a run is the real `lowtide run`, and is
followed by `lowtide replay` of its recording. With `--faults` that command also varies all that a
runner may, such as the order of a group's values; `faults-alone` injects faults and varies nothing.
`strict` makes one `lowtide sweep --strict` of each test, and gives what it found.
"""

import argparse
import json
import logging
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from lowtide import _native
from lowtide.host.beam_import import import_beam
from lowtide.host.command import fix_hash_order, run_command

CASES = str(Path(__file__).with_name("cases.py"))
LONGEST_RUN_S = 120


def in_fork(work, output):
    """Returns the exit code of `work`, which writes its standard output to the given file."""
    sys.stdout.flush()
    if (pid := os.fork()) == 0:
        code = 70
        try:
            os.setpgid(0, 0)
            with open(output, "w") as out, open(f"{output}.log", "w") as log:
                os.dup2(out.fileno(), 1)
                os.dup2(log.fileno(), 2)
            signal.alarm(LONGEST_RUN_S)
            code = work()
            sys.stdout.flush()
        finally:
            os._exit(code or 0)
    return pid, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def read_json(path, otherwise):
    try:
        return json.loads(path.read_text())
    except (OSError, ValueError):
        return otherwise


def lowtide(folder, *words):
    output = folder / "output"
    _, code = in_fork(lambda: run_command([words[0], "--json", *words[1:]]), output)
    crashed = {"verdict": f"exit {code}", "log": (folder / "output.log").read_text()[-2000:]}
    return crashed | read_json(output, {}) | {"exit": code}


def on_lowtide(name, folder, seed):
    """Seed 0 has no faults."""
    result, recording = folder / "result", str(folder / "run.ltr")
    os.environ["CASE_RESULT"] = str(result)
    flags = ["--seed", str(seed), "--record", recording, *(["--faults"] if seed else [])]
    run = lowtide(folder, "run", CASES, *flags, "--", name)
    row = read_json(result, {"status": "failed", "pipelines": 1, "jobs": 0, "detail": str(run)})
    row |= {"verdict": run["verdict"], "faults": run.get("faults", {})}
    if row["jobs"]:
        again = lowtide(folder, "replay", recording)
        row["replays"] = again["exit"] == run["exit"] and again.get("digest") == run.get(
            "digest", 0
        )
    return row


def strict_sweep(name, folder, seeds):
    os.environ["CASE_RESULT"] = str(folder / "result")
    flags = ["--strict", "--keep-going", "--no-shrink", "--seeds", str(seeds), "--jobs", "1"]
    report = lowtide(folder, "sweep", CASES, *flags, "--out", str(folder / "out"), "--", name)
    failures = [each for part in report.get("inputs", []) for each in part["failures"]]
    return {"verdict": report["verdict"], "blame": [each["blame"] for each in failures]}


def with_faults_alone(name, seed):
    import cases

    from lowtide import determinism, pipeline_runner
    from lowtide.runner import Session, translate

    start_us = _native.PROGRAM_START_US
    run = _native.Run(_native.RunSpec(seed=seed, faults=True, vary=False, start_us=start_us))
    session = Session(run.simulation, start_us)
    pipeline_runner.set_host(lambda pipeline, options: session.run(translate(pipeline, options)))
    determinism.run_context.reset(seed, start_us)
    determinism.run_context.driver = determinism.Actor(session.now_us, session.sleep, str)
    determinism.switch(True)
    row = cases.run_on_lowtide(name)
    session.close()
    outcome = run.finish()
    return row | {"verdict": outcome.verdict, "faults": outcome.faults}


def row_from_fork(work, folder):
    """Also returns the fork's process group."""
    output = folder / "output"
    pid, _ = in_fork(lambda: print(json.dumps(work())), output)
    return read_json(output, {"status": "failed", "pipelines": 1, "detail": "it did not end"}), pid


def local_runner(arguments, pipeline, drain):
    from apache_beam.options import pipeline_options
    from apache_beam.runners.direct.direct_runner import BundleBasedDirectRunner
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner
    from apache_beam.runners.portability.prism_runner import PrismRunner

    if arguments.runner == "fn-api":
        return FnApiRunner(is_drain=drain)
    if drain:
        raise NotImplementedError("this runner cannot drain")
    if arguments.runner == "bundle-based":
        return BundleBasedDirectRunner()
    pipeline.options.view_as(pipeline_options.PrismRunnerOptions).prism_location = arguments.prism
    pipeline.options.view_as(pipeline_options.PortableOptions).environment_type = "LOOPBACK"
    return PrismRunner()


def on_local_runner(name, folder, arguments):
    import apache_beam as beam
    import cases

    run = beam.Pipeline.run

    def run_pipeline(pipeline, drain):
        pipeline.runner = local_runner(arguments, pipeline, drain)
        return run(pipeline, False)

    row, pid = row_from_fork(lambda: cases.run(name, run_pipeline), folder)
    if arguments.runner == "prism":
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)  # The Prism that this test started.
    return row


def one_run(name, seed, arguments):
    with tempfile.TemporaryDirectory() as folder:
        if arguments.runner == "lowtide":
            return on_lowtide(name, Path(folder), seed)
        if arguments.runner == "faults-alone":
            return row_from_fork(lambda: with_faults_alone(name, seed), Path(folder))[0]
        return on_local_runner(name, Path(folder), arguments)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "runner", choices=["lowtide", "faults-alone", "strict", "fn-api", "bundle-based", "prism"]
    )
    parser.add_argument("parts", nargs="*", help="only the tests whose name has one of these")
    parser.add_argument("--fault-seeds", type=int, default=0)
    parser.add_argument("--prism", help="the Prism program, which is never downloaded")
    arguments = parser.parse_intermixed_args()
    if arguments.runner == "prism" and not os.path.isfile(arguments.prism or ""):
        parser.error("--prism must name the Prism program")
    if arguments.runner in ("lowtide", "faults-alone", "strict"):
        fix_hash_order()
        import_beam(_native.PROGRAM_START_US)
    import cases

    logging.disable(logging.WARNING)
    for name in cases.names():
        if arguments.parts and not any(part in name for part in arguments.parts):
            continue
        if arguments.runner == "strict":
            with tempfile.TemporaryDirectory() as folder:
                found = strict_sweep(name, Path(folder), arguments.fault_seeds)
            print(json.dumps({"test": name, **found}), flush=True)
            continue
        for seed in range(arguments.runner == "faults-alone", arguments.fault_seeds + 1):
            row = {"test": name, "runner": arguments.runner, "seed": seed}
            row |= one_run(name, seed, arguments)
            print(json.dumps(row), flush=True)
            if (row["status"] != "passed" and seed == 0) or not row["pipelines"]:
                break


if __name__ == "__main__":
    main()
