"""A small Beam program, as a test would have it. `--repeat N` runs it N times in one process."""

from __future__ import annotations

import argparse

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to

HOUR = 3600
SALES = [(f"shop-{sale % 2}", sale * 600) for sale in range(12)]


def run(options: list[str]) -> None:
    with beam.Pipeline(options=PipelineOptions(options)) as pipeline:
        sums = (
            pipeline
            | beam.Create(SALES)
            | beam.MapTuple(lambda shop, time: beam.window.TimestampedValue((shop, 1), time))
            | beam.WindowInto(beam.window.FixedWindows(HOUR))
            | beam.CombinePerKey(sum)
        )
        assert_that(sums, equal_to([("shop-0", 3), ("shop-1", 3)] * 2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--repeat", type=int, default=1)
    known, rest = parser.parse_known_args()
    for _ in range(known.repeat):
        run(rest)
