"""The tests of Beam's own suites, from the installed package, and how to run one of them.

As a program, `cases.py NAME` runs one test and writes its result to the file that the variable
CASE_RESULT names. The `lowtide` command runs it like any other Beam program.
"""

import contextlib
import importlib
import io
import json
import os
import random
import sys
import unittest
from unittest import mock

import apache_beam as beam

SUITES = {
    "fn_runner": "apache_beam.runners.portability.fn_api_runner.fn_runner_test",
    "test_stream": "apache_beam.testing.test_stream_test",
    "userstate": "apache_beam.transforms.userstate_test",
    "trigger": "apache_beam.transforms.trigger_test",
    "sideinputs": "apache_beam.transforms.sideinputs_test",
    "periodicsequence": "apache_beam.transforms.periodicsequence_test",
}


def _classes(suite):
    module = importlib.import_module(SUITES[suite])
    if suite != "fn_runner":
        return {
            name: value
            for name, value in vars(module).items()
            if isinstance(value, type) and issubclass(value, unittest.TestCase)
        }
    # As it is imported, it asks the Docker daemon for an image.
    with mock.patch("subprocess.check_output", side_effect=FileNotFoundError):
        portable = importlib.import_module("apache_beam.runners.portability.portable_runner_test")
    added = {
        name: method
        for name, method in vars(portable.PortableRunnerTest).items()
        if name.startswith("test") and not hasattr(module.FnApiRunnerTest, name)
    }
    # PortableRunnerTest overrides tests only to skip them, and some skip by the name of the class.
    return {"RunnerTest": type("RunnerTest", (module.FnApiRunnerTest,), added)}


def names():
    return [
        f"{suite}.{class_name}.{method}"
        for suite in SUITES
        for class_name, test_class in _classes(suite).items()
        for method in unittest.defaultTestLoader.getTestCaseNames(test_class)
    ]


def run(name, run_pipeline):
    """Runs a test with `run_pipeline(pipeline, drain)` in place of every `Pipeline.run`."""
    suite, class_name, method = name.split(".", 2)
    test = _classes(suite)[class_name](method)
    pipelines = []

    def counted(pipeline, *_, **__):
        pipelines.append(pipeline)
        return run_pipeline(pipeline, getattr(pipeline, "drains", False))

    def create_pipeline(is_drain=False):
        pipeline = beam.Pipeline("FnApiRunner", beam.options.pipeline_options.PipelineOptions([]))
        pipeline.drains = is_drain
        return pipeline

    if suite == "fn_runner":
        test.create_pipeline = create_pipeline
    result = unittest.TestResult()
    sys.argv[1:] = []  # TestPipeline reads them.
    random.seed(name)
    with (
        mock.patch.object(beam.Pipeline, "run", counted),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        unittest.TestSuite([test]).run(result)
    problems = [text for _, text in result.errors + result.failures]
    status = "skipped" if result.skipped else "passed" if result.wasSuccessful() else "failed"
    return {"status": status, "pipelines": len(pipelines), "detail": "\n".join(problems)}


def run_on_lowtide(name):
    """For a process in which Lowtide has taken over `Pipeline.run`."""
    from lowtide.runner import LowtideResult

    taken_over = beam.Pipeline.run
    start = LowtideResult.__init__
    jobs = []

    def run_pipeline(pipeline, drain):
        def start_job(job, *arguments):
            start(job, *arguments)
            jobs.append(job)
            if drain:
                job.drain()

        with mock.patch.object(LowtideResult, "__init__", start_job):
            return taken_over(pipeline)

    return run(name, run_pipeline) | {"jobs": len(jobs)}


if __name__ == "__main__":
    row = run_on_lowtide(sys.argv[1])
    with open(os.environ["CASE_RESULT"], "w", encoding="utf-8") as file:
        json.dump(row, file)
