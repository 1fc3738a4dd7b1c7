"""Joins the parts of a message in the order in which a group happens to hold them."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, pipeline


def join_parts(_, parts):
    return " ".join(word for _, word in (sorted(parts) if FIXED else parts))


with pipeline() as p:
    messages = (
        p
        | beam.Create([("memo", part) for part in enumerate(["meet", "at", "noon"])])
        | "GroupParts" >> beam.GroupByKey()
        | "JoinParts" >> beam.MapTuple(join_parts)
    )
    assert_that(messages, equal_to(["meet at noon"]))
