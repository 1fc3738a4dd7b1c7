"""Counts votes in early panes. The trigger fires once and finishes, and later votes vanish."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.trigger import AccumulationMode, AfterCount, Repeatedly
from common import FIXED, pipeline

with pipeline(streaming=True, allow_unsafe_triggers=True) as p:
    total = (
        p
        | beam.Create([("yes", voter) for voter in range(12)])
        | beam.WindowInto(
            beam.window.GlobalWindows(),
            trigger=Repeatedly(AfterCount(2)) if FIXED else AfterCount(2),
            accumulation_mode=AccumulationMode.DISCARDING,
        )
        | "GroupVotes" >> beam.GroupByKey()
        | beam.FlatMap(lambda votes: votes[1])
    )
    assert_that(total, equal_to(range(12)))
