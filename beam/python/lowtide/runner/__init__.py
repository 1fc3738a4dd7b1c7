"""Runs Beam pipelines on the C++ engine, with Beam's SDK operations executing the bundles.

`translate` turns a pipeline into a `Program`, which depends on no seed. A `Session` fuses a
program into stages and runs it on one simulation.
"""

from lowtide.runner import file_sink
from lowtide.runner.program import Program
from lowtide.runner.result import JobError, LowtideResult
from lowtide.runner.session import Session
from lowtide.runner.translation import translate

__all__ = ["JobError", "LowtideResult", "Program", "Session", "translate"]

file_sink.allow_retries_with_bare_names()
