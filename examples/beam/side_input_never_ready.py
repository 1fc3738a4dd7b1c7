"""Filters comments by a list that is refreshed for ever, in a window that never closes."""

import time

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from common import FIXED, pipeline

with pipeline(streaming=True) as p:
    if FIXED:
        refreshes = PeriodicImpulse(time.time(), time.time() + 90, fire_interval=60)
    else:
        refreshes = PeriodicImpulse(time.time(), fire_interval=60)
    banned = p | "RefreshBannedWords" >> refreshes | beam.Map(lambda _: "spam")
    kept = (
        p
        | beam.Create(["hello", "spam"])
        | "DropBanned"
        >> beam.Filter(lambda word, words: word not in words, beam.pvalue.AsList(banned))
    )
    assert_that(kept, equal_to(["hello"]))
