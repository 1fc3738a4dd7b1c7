"""Counts door openings by the minute. A door that nobody opens holds back the count of all.

Its reader only moves its watermark when it has an event.
"""

import time

import apache_beam as beam
from apache_beam.io.watermark_estimators import ManualWatermarkEstimator
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.utils.timestamp import Duration, Timestamp
from common import FIXED, EndlessTracker, Offsets, pipeline

OPENINGS = {"front": [5, 20, 70], "cellar": []}
CLOSING_TIME = time.time() + 120


class ReadDoor(beam.DoFn):
    @beam.DoFn.unbounded_per_element()
    def process(
        self,
        door,
        tracker=beam.DoFn.RestrictionParam(Offsets(3, EndlessTracker)),
        watermark=beam.DoFn.WatermarkEstimatorParam(ManualWatermarkEstimator.default_provider()),
    ):
        for offset in range(tracker.current_restriction().start, len(OPENINGS[door])):
            if not tracker.try_claim(offset):
                return
            watermark.set_watermark(Timestamp(OPENINGS[door][offset]))
            yield beam.window.TimestampedValue(door, OPENINGS[door][offset])
        if OPENINGS[door] or (FIXED and time.time() > CLOSING_TIME):
            tracker.try_claim(3)
        else:
            tracker.defer_remainder(Duration(seconds=10))


with pipeline(streaming=True) as p:
    counts = (
        p
        | beam.Create(sorted(OPENINGS))
        | "ReadDoor" >> beam.ParDo(ReadDoor())
        | beam.WindowInto(beam.window.FixedWindows(60))
        | beam.combiners.Count.PerElement()
    )
    assert_that(counts, equal_to([("front", 2), ("front", 1)]))
