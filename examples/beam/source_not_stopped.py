"""Follows a ticker. It claims to be bounded, so a drain waits for it to end. Sweep with --drain."""

import apache_beam as beam
from apache_beam.io.restriction_trackers import OffsetRestrictionTracker
from apache_beam.utils.timestamp import Duration
from common import FIXED, NO_END, EndlessTracker, Offsets, pipeline

TICKS = Offsets(NO_END, EndlessTracker if FIXED else OffsetRestrictionTracker)


class FollowTicker(beam.DoFn):
    @beam.DoFn.unbounded_per_element()
    def process(self, name, tracker=beam.DoFn.RestrictionParam(TICKS)):
        tick = tracker.current_restriction().start
        if tracker.try_claim(tick):
            yield name, tick
            tracker.defer_remainder(Duration(seconds=5))


with pipeline(streaming=True) as p:
    _ = p | beam.Create(["weather"]) | "FollowTicker" >> beam.ParDo(FollowTicker())
