"""Waits on locks in virtual time, and with them on events, conditions, queues and futures.

All the simulated workers share one thread. A bundle that really waited for a lock would stop the
bundle that sleeps while holding it, and so would hang a program that is correct.
"""

from __future__ import annotations

import _thread
import sys

from lowtide._native import set_replacement, unpatched
from lowtide.determinism.actors import Actor, other_threads_run, run_context
from lowtide.determinism.clocks import pass_time, to_micros

_real_acquire = unpatched(_thread.LockType.acquire)

_LONGEST_POLL_US = 3600 * 1_000_000
# How long a wait without a timeout goes on once nobody is left asleep who might hold the lock.
_PATIENCE_US = 600 * 1_000_000
# A native thread or a signal handler may yet release it, and Python knows of neither.
_LAST_CHANCE_SECONDS = 0.05


def _poll(actor: Actor, lock: _thread.LockType, timeout_us: int) -> bool:
    waited_us = 0
    while waited_us < timeout_us:
        span_us = min(max(3 * waited_us, 1000), _LONGEST_POLL_US, timeout_us - waited_us)
        run_context.count_sleep(actor, span_us, sys._getframe())
        pass_time(actor, span_us)
        waited_us += span_us
        if _real_acquire(lock, False):
            return True
    return False


def _wait(actor: Actor, lock: _thread.LockType) -> None:
    while True:
        contended = run_context.sleepers > 0
        if _poll(actor, lock, _PATIENCE_US):
            return
        # The judge decides whether a job that the program waits for can still get anywhere.
        waits_for_job = actor is run_context.driver and run_context.job_runs()
        if not contended and not run_context.sleepers and not waits_for_job:
            if _real_acquire(lock, True, _LAST_CHANCE_SECONDS):
                return
            reason = "it waits for a lock, event or queue, and no thread is left to release it"
            run_context.block(actor, reason, sys._getframe(2))


def _acquire(lock: _thread.LockType, blocking: bool = True, timeout: float = -1) -> bool:
    if _real_acquire(lock, False):
        return True
    actor = run_context.actor_on_this_thread()
    if actor is None or not blocking or other_threads_run() or (timeout < 0 and timeout != -1):
        return _real_acquire(lock, blocking, timeout)
    if timeout < 0:
        _wait(actor, lock)
        return True
    run_context.sleepers += 1
    try:
        return _poll(actor, lock, to_micros(timeout))
    finally:
        run_context.sleepers -= 1


def patch() -> None:
    for name in ("acquire", "__enter__"):
        set_replacement(getattr(_thread.LockType, name), _acquire)
