"""Runs a pipeline on one simulation, with virtual time, in the test's own process."""

from contextlib import contextmanager
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.io.restriction_trackers import OffsetRange, OffsetRestrictionTracker
from apache_beam.options.pipeline_options import PipelineOptions

from lowtide import _native, determinism
from lowtide.runner import JobError, LowtideResult, Session, translate


@contextmanager
def simulation(**spec):
    """Yields a run and its session."""
    run = _native.Run(_native.RunSpec(**spec))
    session = Session(run.simulation)
    determinism.run_context.reset(spec.get("seed", 0), 0)
    determinism.switch(True)
    try:
        yield run, session
    finally:
        determinism.switch(False)


def program_of(build, **options):
    pipeline = beam.Pipeline("FnApiRunner", PipelineOptions([], **options))  # Never run by it.
    build(pipeline)
    return translate(pipeline, pipeline.options)


@dataclass
class Ended:
    outcome: _native.Outcome
    result: LowtideResult
    error: JobError | None

    def counter(self, name):
        found = self.result.metrics().query(beam.metrics.MetricsFilter().with_name(name))
        return sum(counter.committed for counter in found["counters"])


def simulate(program, **spec):
    """`program` may also be a function that builds a pipeline."""
    program = program_of(program) if callable(program) else program
    error = None
    with simulation(**spec) as (run, session):
        result = session.run(program)
        try:
            result.wait_until_finish()
        except JobError as failure:
            error = failure
        return Ended(run.finish(), result, error)


def passes(program, **spec):
    ended = simulate(program, **spec)
    assert ended.outcome.verdict == "ok", (
        spec,
        [(each.transform, each.cause, each.detail) for each in ended.outcome.blame],
    )
    return ended


def sweep(build, seeds, **spec):
    """The runs of one pipeline under several seeds, with all that a runner may vary."""
    program = program_of(build)
    return (simulate(program, seed=seed, vary=True, **spec) for seed in range(seeds))


def always_passes(build, seeds=10, streaming=False):
    """Plainly, and then with faults and variations."""
    program = program_of(build, streaming=streaming)
    varied = [{"seed": seed, "vary": True, "faults": True} for seed in range(1, seeds + 1)]
    return [passes(program, **each) for each in [{}, *varied]]


class UpTo(beam.RestrictionProvider):
    """The offsets below an element."""

    def initial_restriction(self, element):
        return OffsetRange(0, element)

    def create_tracker(self, restriction):
        return OffsetRestrictionTracker(restriction)

    def restriction_size(self, element, restriction):
        return restriction.size()
