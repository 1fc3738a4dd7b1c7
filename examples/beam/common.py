"""What the examples share: their one flag, and the restriction of a source that reads offsets."""

import sys

import apache_beam as beam
from apache_beam.io.restriction_trackers import OffsetRange, OffsetRestrictionTracker
from apache_beam.options.pipeline_options import PipelineOptions

# Each example has one bug, which `-- --fixed` takes out.
FIXED = "--fixed" in sys.argv
NO_END = 2**62


def pipeline(**options):
    return beam.Pipeline(options=PipelineOptions([], **options))


class EndlessTracker(OffsetRestrictionTracker):
    def is_bounded(self):
        return False


class Offsets(beam.RestrictionProvider):
    """The offsets from 0 up to `end`."""

    def __init__(self, end, tracker=OffsetRestrictionTracker):
        self.end = end
        self.tracker = tracker

    def initial_restriction(self, element):
        return OffsetRange(0, self.end)

    def create_tracker(self, restriction):
        return self.tracker(restriction)

    def restriction_size(self, element, restriction):
        return restriction.size()
