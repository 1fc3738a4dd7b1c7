"""Makes teams with AfterCount(3), which fires with at least three, and not with exactly three."""

import apache_beam as beam
from apache_beam.testing.util import assert_that
from apache_beam.transforms.trigger import AccumulationMode, AfterCount, Repeatedly
from common import FIXED, pipeline


def none_too_large(teams):
    assert all(len(players) <= 3 for players in teams), teams


with pipeline(streaming=True) as p:
    players = p | beam.Create([("club", number) for number in range(9)])
    if FIXED:
        teams = players | beam.GroupIntoBatches(3)
    else:
        by_threes = beam.WindowInto(
            beam.window.GlobalWindows(),
            trigger=Repeatedly(AfterCount(3)),
            accumulation_mode=AccumulationMode.DISCARDING,
        )
        teams = players | by_threes | "FormTeams" >> beam.GroupByKey()
    assert_that(teams | "ListPlayers" >> beam.Values(), none_too_large)
