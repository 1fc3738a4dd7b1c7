"""Tells the judge whether timers that fire after the end of the input change anything.

replay/verdict/still_loops.h says what follows if they do not.
"""

from __future__ import annotations

import inspect
import threading
from typing import TYPE_CHECKING, Any

from apache_beam.transforms import core, userstate

from lowtide._native import Activity
from lowtide.runner import memory
from lowtide.runner.inspection import numpy_draws
from lowtide.runner.state import StateHandler

if TYPE_CHECKING:
    from lowtide._native import Bundle

#: Memory is looked at after an instance's first, second and fourth such bundle and so on, and then
#: at this interval. Once it has changed, the interval goes on doubling.
_USUAL_BUNDLES = 64


def _timer_carries_state(dofn: Any) -> bool:
    """A callback that is told its timer's time or tag can count its rounds by that alone."""
    carriers = (core.DoFn.TimestampParam, core.DoFn.DynamicTimerTagParam)
    _, timers = userstate.get_dofn_specs(dofn)
    return any(
        parameter.default is carrier
        or getattr(parameter.default, "param_id", "") == carrier.param_id
        for timer in timers
        for parameter in inspect.signature(timer._attached_callback).parameters.values()
        for carrier in carriers
    )


class LoopProbe:
    """Of one instance of a stateful DoFn."""

    def __init__(self, dofn: Any, state: StateHandler) -> None:
        self._dofn = dofn
        self._state = state
        self._bundles = 0
        self._next_look = 1
        self._memory: object = None
        self._state_changed = False
        self._blind = _timer_carries_state(dofn)

    def before_bundle(self) -> None:
        self._state.watch_writes()
        if self._bundles == 0:
            self._memory = self._look()

    def after_bundle(self, bundle: Bundle) -> None:
        self._bundles += 1
        if self._state.has_changed() and not self._state_changed:
            self._state_changed = True
            bundle.observe(Activity.CHANGED_MEMORY)
        if self._bundles < self._next_look:
            return
        before, self._memory = self._memory, self._look()
        kept = before is not None and before == self._memory and not self._state_changed
        bundle.observe(Activity.KEPT_MEMORY if kept else Activity.CHANGED_MEMORY)
        self._next_look += min(self._bundles, _USUAL_BUNDLES) if kept else self._bundles
        self._state_changed = False

    def _look(self) -> object:
        if self._blind or threading.active_count() > 1:
            return None
        described = memory.describe(self._dofn)
        return described and (described, numpy_draws())
