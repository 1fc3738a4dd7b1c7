"""Copies a log up to its end offset. Compaction has removed the last entry, which never comes."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.utils.timestamp import Duration
from common import FIXED, Offsets, pipeline

LOG = {0: "a", 1: "b", 3: "c"}
END_OFFSET = 5


class CopyLog(beam.DoFn):
    def process(self, _, tracker=beam.DoFn.RestrictionParam(Offsets(END_OFFSET))):
        start = tracker.current_restriction().start
        for offset in (offset for offset in LOG if offset >= start):
            if not tracker.try_claim(offset):
                return
            yield LOG[offset]
        if FIXED:
            tracker.try_claim(END_OFFSET)
        else:
            tracker.defer_remainder(Duration(seconds=1))


with pipeline() as p:
    entries = p | beam.Create(["audit"]) | "CopyLog" >> beam.ParDo(CopyLog())
    assert_that(entries, equal_to(["a", "b", "c"]))
