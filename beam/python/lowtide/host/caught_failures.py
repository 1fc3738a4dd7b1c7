"""The error that a failed job gives its program, and whether the program expected it."""

from __future__ import annotations

import functools
import unittest
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lowtide._native import Blame, Run
from lowtide.runner import JobError, LowtideResult, Program

#: Of failures in one run that no `assertRaises` asks for. A program may try again for ever.
_MOST_CAUGHT = 20
#: Where unittest and threading catch what a test or a thread has not.
_LAST_RESORTS = ("testPartExecutor", "_bootstrap_inner")


@dataclass
class _Delivery:
    job: LowtideResult
    error: BaseException
    asserted: bool = False
    #: Once it is excused.
    blame: Blame | None = None


def raises_from_run(program: Program) -> bool:
    """Beam's local runner runs a batch job within `run`. Others raise when the job is awaited."""
    name = program.named_runner.rpartition(".")[2].lower().removesuffix("runner")
    return program.bounded and name in ("", "direct", "switchingdirect", "fnapi")


def _as_local_runners_raise(raised: Exception) -> Exception:
    """FnApiRunner raises the DoFn's own type, and other runners a RuntimeError. This is both."""
    kind = type(raised)
    if issubclass(kind, RuntimeError):
        return raised
    names = {"__module__": kind.__module__, "__qualname__": kind.__qualname__}
    try:
        both: Exception = type(kind.__name__, (kind, RuntimeError), names)(*raised.args)
    except Exception:
        return raised
    vars(both).update(vars(raised))
    both.args, both.__cause__ = raised.args, raised.__cause__ or raised.__context__
    return both.with_traceback(raised.__traceback__)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and all that led to it."""
    seen, waiting = set(), [error]
    while waiting:
        if (error := waiting.pop()) is not None and id(error) not in seen:
            seen.add(id(error))
            yield error
            waiting += [error.__cause__, error.__context__]


class CaughtFailures:
    def __init__(self) -> None:
        self._deliveries: list[_Delivery] = []

    def deliver(self, job: LowtideResult, error: JobError) -> BaseException:
        """Returns what to raise in the program."""
        if not isinstance(job.raised, Exception):
            return error
        if not self._deliveries or self._deliveries[-1].job is not job:
            self._deliveries.append(_Delivery(job, _as_local_runners_raise(job.raised)))
        return self._deliveries[-1].error

    @property
    def pending(self) -> bool:
        """Whether the program has been given a failure that is not excused."""
        return bool(self._deliveries) and self._deliveries[-1].blame is None

    def excuse_pending(self, run: Run) -> None:
        """The program has gone on, to another pipeline or to an end of its own."""
        if self.pending and sum(not each.asserted for each in self._deliveries) <= _MOST_CAUGHT:
            last, blame = self._deliveries[-1], run.outcome().blame
            if last.job.excuse_failure(last.asserted):
                last.blame = blame[0]

    def escaped(self) -> BaseException | None:
        """A failure that ended a test or a thread, though the program then ended well."""
        for error in (each.error for each in self._deliveries):
            if error.__traceback__ and error.__traceback__.tb_frame.f_code.co_name in _LAST_RESORTS:
                return error
        return None

    def ended_by_pending(self, error: BaseException) -> bool:
        return self.pending and any(each is self._deliveries[-1] for each in self._causes(error))

    def excused_cause_of(self, error: BaseException) -> Blame | None:
        """A failure may pass through a `finally` block that runs another pipeline."""
        return next((each.blame for each in self._causes(error) if each.blame), None)

    def watch(self, expectation: type[Any]) -> None:
        """`expectation` is the class of a context manager that asserts that its body raises."""
        leave = expectation.__exit__

        @functools.wraps(leave)
        def leave_and_note(context: Any, kind: Any, error: Any, traceback: Any) -> Any:
            __tracebackhide__ = True
            matched = leave(context, kind, error, traceback)
            for delivery in self._behind(error) if matched else ():
                delivery.asserted = True
            return matched

        expectation.__exit__ = leave_and_note

    def watch_unittest(self) -> None:
        self.watch(type(unittest.TestCase().assertRaises(Exception)))

    def _causes(self, error: BaseException) -> list[_Delivery]:
        """A program that exits with a status has not got over its failures."""
        if isinstance(error, SystemExit):
            return [each for each in self._deliveries if not each.asserted]
        return self._behind(error)

    def _behind(self, error: BaseException | None) -> list[_Delivery]:
        chain = set(map(id, _chain(error)))
        return [each for each in self._deliveries if id(each.error) in chain]


caught_failures = CaughtFailures()
