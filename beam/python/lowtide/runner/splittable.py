"""Splittable DoFns: the first split, truncation, and splits and checkpoints while they run."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import apache_beam as beam

from lowtide._native import SplitProgress
from lowtide.runner import sdk
from lowtide.runner.failures import readable
from lowtide.runner.records import FOREVER_US, MINUS_INFINITY, Codec, millis

if TYPE_CHECKING:
    from lowtide._native import Bundle

_CARRY_ON, _CHECKPOINT, _SPLIT = _ACTIONS = range(3)
#: A restriction is checkpointed after this much work, so that its output is seen.
_CLAIMS_IN_A_BUNDLE = 10_000
_CLAIMS_IN_AN_ENDLESS_BUNDLE = 100
_SLEEP_IN_A_BUNDLE_US = 10_000_000
#: After a needless checkpoint of an endless restriction. A reader that is always cut short never
#: comes to its own pause, and would otherwise read for ever in no time.
_PAUSE_US = 1_000_000
#: A longer range stands for "no end", and its second half for positions that never come.
_LONGEST_REAL_RANGE = 2**48


def _checked_size(size: float) -> float:
    if size < 0:
        raise ValueError(f"Expected size >= 0 but received {size}.")
    return size


class SplitRestriction(beam.DoFn):
    """Turns an element into its sized restrictions."""

    def __init__(self, pickled_dofn: bytes) -> None:
        self._pickled_dofn = pickled_dofn

    def setup(self) -> None:
        self._restrictions, self._estimators = sdk.restriction_providers(self._pickled_dofn)

    def process(self, element: Any) -> Iterator[Any]:
        whole = self._restrictions.initial_restriction(element)
        for part, size in self._restrictions.split_and_size(element, whole):
            state = self._estimators.initial_estimator_state(element, part)
            yield (element, (part, state)), _checked_size(size)


def truncated(pickled_dofn: bytes, sized: Any) -> Any | None:
    """What is left of a sized restriction in a drain."""
    provider, _ = sdk.restriction_providers(pickled_dofn)
    (element, (restriction, state)), _ = sized.value
    rest = provider.truncate(element, restriction)
    if not rest:
        return None
    size = _checked_size(provider.restriction_size(element, rest))
    return sized.with_value(((element, (rest, state)), size))


class Splitter:
    """Decides when to split the one restriction of a bundle, and defers what is left of it."""

    def __init__(self, bundle: Bundle, operation: Any, codec: Codec, bounded: bool) -> None:
        #: The SDK's tracker, once it has made one.
        self.tracker: Any = None
        self._bundle = bundle
        self._operation = operation
        self._codec = codec
        self._declared_bounded = bounded
        self._draining_at_start = bundle.draining()
        self._ends: bool | None = None
        self.claims = 0
        self._chances = 0
        self._slept_us = 0
        self._closed = False
        #: While the user's tracker is at work, it must not be split under its own feet.
        self._in_tracker = False

    def claim(self, try_claim: Callable[[Any], Any], position: Any) -> Any:
        if self.claims:
            self._chance()
        self._in_tracker = True
        try:
            claimed = try_claim(position)
        finally:
            self._in_tracker = False
        self.claims += bool(claimed)
        return claimed

    def slept(self, span_us: int) -> None:
        self._slept_us += span_us
        # A checkpoint before any claim would start the same sleep over, and over again.
        if self.tracker is not None and (self.claims or self._drain_is_news()):
            self._chance()

    def finished(self) -> None:
        self._closed = True

    def defer(
        self, residual: Any, elsewhere: bool = False, pause_us: int = 0, chosen: bool = False
    ) -> None:
        sized, watermark, delay = residual
        (record,) = self._codec.encode(sized)
        self._bundle.defer(
            record,
            MINUS_INFINITY if watermark is None else millis(watermark.micros),
            self._progress(sized.value, chosen),
            delay_us=max(0, min(delay.micros, FOREVER_US)) if delay else pause_us,
            elsewhere=elsewhere,
        )

    def _chance(self) -> None:
        if self._closed or self._in_tracker:
            return
        self._chances += 1
        if self._must_checkpoint():
            self._split(_CHECKPOINT)
        # Ever more rarely, so that a long restriction does not fill the recording with choices.
        elif self._chances <= 4 or self._chances.bit_count() == 1:
            options = len(_ACTIONS) if self._has_an_end() else _SPLIT
            if action := self._bundle.choose("restriction-split", options):
                self._split(action, pause_us=0 if self._has_an_end() else _PAUSE_US, chosen=True)

    def _must_checkpoint(self) -> bool:
        most_claims = _CLAIMS_IN_A_BUNDLE if self._has_an_end() else _CLAIMS_IN_AN_ENDLESS_BUNDLE
        return (
            self.claims >= most_claims
            or self._slept_us >= _SLEEP_IN_A_BUNDLE_US
            or (self._slept_us > 0 and self._drain_is_news())
        )

    def _split(self, action: int, pause_us: int = 0, chosen: bool = False) -> None:
        self._in_tracker = True
        try:
            split = self._operation.try_split(0 if action == _CHECKPOINT else 0.5)
        finally:
            self._in_tracker = False
        if split:
            self._closed = action == _CHECKPOINT
            for _, residual in split[1]:
                self.defer(residual, action == _SPLIT, pause_us, chosen)

    def _drain_is_news(self) -> bool:
        return self._bundle.draining() and not self._draining_at_start

    def _claims_to_end(self) -> bool:
        try:
            return bool(self.tracker.is_bounded())
        except NotImplementedError:
            return self._declared_bounded

    def _has_an_end(self) -> bool:
        if self._ends is None:
            start, stop = sdk.offsets_of(self.tracker.current_restriction()) or (0, 0)
            self._ends = (
                self._declared_bounded
                and self._claims_to_end()
                and stop - start < _LONGEST_REAL_RANGE
            )
        return self._ends

    def _progress(self, sized: Any, cut_short: bool) -> SplitProgress:
        """A size may be a backlog, which says nothing of the end, so a range is preferred."""
        (element, (restriction, _)), size = sized
        bounded = self._claims_to_end()
        if offsets := sdk.offsets_of(restriction):
            start, stop = offsets
            rest, remaining = f"[{start}, {stop})", stop - start
        else:
            rest, remaining = readable(restriction), size if bounded else math.inf
        return SplitProgress(
            position=f"{readable(element)}, {rest} left",
            advanced=self.claims > 0,
            bounded=bounded,
            remaining=float(remaining) if remaining < 2**1000 else -1,
            cut_short=cut_short,
        )
