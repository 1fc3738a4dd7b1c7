"""Who is running. Exactly one actor is, and on one thread."""

from __future__ import annotations

import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from types import FrameType
from typing import Any

from lowtide._native import Bundle

FOREVER_US = 2**63 - 1


_RESTLESS_SLEEPS = 1000
_AGES_US = 1000 * 365 * 86_400 * 1_000_000


class Actor:
    """One attempt at a bundle, or the program outside its pipelines."""

    def __init__(
        self,
        now_us: Callable[[], int],
        sleep_us: Callable[[int], None],
        transform: Callable[[], str],
        place: Hashable = None,
        bundle: Bundle | None = None,
    ) -> None:
        self.now_us = now_us
        self.sleep_us = sleep_us
        self.transform = transform
        self.place = place
        self._bundle = bundle
        run_context.attempts[place] += 1
        # Keyed by place, so that one retry less leaves the draws of other stages as they were.
        self.identity = (place, run_context.attempts[place])
        self.clock_reads = 0
        self.sleeps = 0
        self.generators: dict[str, Any] = {}

    def tell_blocked(self, detail: str) -> None:
        """Events show only that a stage sleeps for ever. This says in which call."""
        if self._bundle is not None and self._bundle.alive():
            self._bundle.blocked(self.transform(), detail, "", 0)


class RunContext:
    """What all the actors of a run share."""

    def __init__(self) -> None:
        self.reset(seed=0, start_us=0)

    def reset(self, seed: int, start_us: int) -> None:
        self.seed = seed
        self.start_us = start_us
        self.thread = threading.get_ident()
        self.bundle: Actor | None = None
        # Without a driver, code outside bundles sees the real world.
        self.driver: Actor | None = None
        self.attempts: Counter[Hashable] = Counter()
        self.latest_reading_us: dict[Hashable, int] = {}
        self.switches = 0
        self.sleepers = 0
        # Set until the first pipeline runs. It hears of each draw that depends on the seed.
        self.on_early_draw: Callable[[], None] | None = None
        self.on_failure: Callable[[BaseException], None] | None = None
        self.on_blocked: Callable[[Actor, str, FrameType | None], None] | None = None
        # Hears where a bundle keeps sleeping, in case it turns out never to stop.
        self.on_restless: Callable[[Actor, str, FrameType | None], None] | None = None

    def actor(self) -> Actor | None:
        return self.bundle or self.driver

    def actor_on_this_thread(self) -> Actor | None:
        return (self.bundle or self.driver) if threading.get_ident() == self.thread else None

    def block(self, actor: Actor, reason: str, frame: FrameType | None) -> None:
        """Gives up on a call that will not return. Only a crash of the worker ends the wait."""
        self.on_restless = None  # A call that is known to block outweighs one that may.
        if self.on_blocked:
            self.on_blocked(actor, reason, frame)
        actor.sleep_us(FOREVER_US)

    def count_sleep(self, actor: Actor, span_us: int, frame: FrameType) -> None:
        actor.sleeps += 1
        endless = span_us >= _AGES_US
        if (
            (endless or actor.sleeps % _RESTLESS_SLEEPS == 0)
            and actor is self.bundle
            and self.on_restless
        ):
            reason = "It sleeps for ever." if endless else "It sleeps again and again."
            self.on_restless(actor, reason, frame)


run_context = RunContext()


def enter(actor: Actor) -> None:
    """The runner is about to start or resume a bundle."""
    run_context.bundle = actor
    run_context.thread = threading.get_ident()
    run_context.switches += 1


def leave() -> None:
    run_context.bundle = None
    run_context.switches += 1


def failed(error: BaseException) -> None:
    """The user's code has failed the running bundle."""
    if run_context.on_failure:
        run_context.on_failure(error)


def other_threads_run() -> bool:
    return threading.active_count() > 1


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def caller_outside_standard_library() -> FrameType | None:
    frame: FrameType | None = sys._getframe(1)
    while frame and (
        package_of(frame) in sys.stdlib_module_names or package_of(frame) == "lowtide"
    ):
        frame = frame.f_back
    return frame
