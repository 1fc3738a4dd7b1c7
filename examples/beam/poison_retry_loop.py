"""Parses amounts, one of which does not parse. It hangs with `--retries forever`."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, pipeline


def parse(message):
    if message.isdigit() or not FIXED:
        yield int(message)


with pipeline(streaming=True) as p:
    messages = p | beam.Create(["12", "twelve", "7"])
    assert_that(messages | "ParseAmounts" >> beam.FlatMap(parse), equal_to([12, 7]))
