"""Imports Beam once for all runs, and makes Lowtide the runner of every pipeline."""

from __future__ import annotations

import functools
import gc
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from lowtide import _native, determinism
from lowtide.determinism.real import real_sleep


@functools.cache
def import_beam(start_us: int) -> None:
    run_as_module = getattr(sys.modules["__main__"], "__spec__", None) is not None
    if run_as_module and not sys.flags.isolated and sys.path[0] == os.getcwd():
        del sys.path[0]  # `python -m` put it there, and `python program.py` would not.
    for package in ("apache_beam", "greenlet"):
        if find_spec(package) is None:
            raise _native.InputError(
                f"a Beam program needs the package {package}. "
                "In Lowtide's source folder, run: pip install '.[beam]'"
            )
    # Beam reads the clock and draws identifiers as it is imported, and some end up in records.
    determinism.run_context.reset(seed=0, start_us=start_us)
    determinism.run_context.driver = determinism.Actor(
        lambda: start_us, lambda us: real_sleep(us / 1e6), str
    )
    determinism.run_context.on_early_draw = lambda: None
    handlers = list(logging.root.handlers)
    determinism.switch(True)
    logging.disable(logging.WARNING)  # Of optional packages that are not installed.
    gc.disable()
    try:
        import_module("lowtide.host.server")
        import_module("lowtide.host.eager_results").install()
        _take_over_pipelines()
    finally:
        gc.freeze()  # A collection in a forked run would copy every page that it looks at.
        gc.enable()
        logging.disable(logging.NOTSET)
        logging.root.handlers[:] = handlers  # Or the program's own basicConfig would do nothing.
        determinism.switch(False)


def _take_over_pipelines() -> None:
    from apache_beam.pipeline import Pipeline
    from apache_beam.runners.runner import PipelineState
    from apache_beam.testing.test_pipeline import TestPipeline

    from lowtide.pipeline_runner import LowtideRunner

    construct, run, run_test = Pipeline.__init__, Pipeline.run, TestPipeline.run

    @functools.wraps(construct)
    def construct_here(pipeline: Any, runner: object = None, *rest: Any, **named: Any) -> None:
        construct(pipeline, LowtideRunner(), *rest, **named)
        pipeline.lowtide_named_runner = runner

    @functools.wraps(run)
    def run_here(pipeline: Any, test_runner_api: object = None) -> Any:
        pipeline.runner = LowtideRunner()
        # A round trip through the proto would rename transforms, and the runner makes its own.
        pipeline.lowtide_result = run(pipeline, False)
        return pipeline.lowtide_result

    @functools.wraps(run_test)
    def run_test_here(pipeline: Any, *rest: Any, **named: Any) -> Any:
        """TestPipeline takes a drained job for a failed one."""
        try:
            return run_test(pipeline, *rest, **named)
        except AssertionError:
            with suppress(AttributeError):
                if pipeline.lowtide_result.state == PipelineState.DRAINED:
                    return pipeline.lowtide_result
            raise

    Pipeline.__init__, Pipeline.run, TestPipeline.run = construct_here, run_here, run_test_here
