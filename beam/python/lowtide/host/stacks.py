"""Tracebacks and stacks as a user wants them: their own frames, and what those called."""

from __future__ import annotations

import itertools
import traceback
from types import FrameType

from lowtide._text import printable
from lowtide.determinism import callers, threads

_MOST_THREADS = 4
_MACHINERY = (
    "/lowtide/host/",
    "/lowtide/determinism/",
    "/lowtide/network/",
    "/lowtide/runner/",
    "/_pytest/",
    "/pluggy/",
    "/unittest/case.py",
)


def _is_machinery(file: str) -> bool:
    return any(folder in file for folder in _MACHINERY)


def _users_part(frames: traceback.StackSummary) -> traceback.StackSummary:
    ours_left_out = (frame for frame in frames if not _is_machinery(frame.filename))
    kept = list(ours_left_out)
    from_user = list(itertools.dropwhile(lambda frame: "apache_beam/" in frame.filename, kept))
    return traceback.StackSummary.from_list(from_user or kept or frames)


def _stack_text(frames: traceback.StackSummary) -> str:
    return "".join(_users_part(frames).format()).rstrip()


def _from_users_code(innermost: FrameType) -> traceback.StackSummary:
    frames = reversed(list(traceback.walk_stack(innermost)))
    return traceback.StackSummary.extract(
        itertools.dropwhile(lambda each: not callers.is_users(callers.module_of(each[0])), frames)
    )


def describe_call(reason: str, frame: FrameType | None) -> str:
    """What is wrong with a call, then its stack, and then those of the threads it may wait for."""
    names_by_stack: dict[str, list[str]] = {}
    for name, innermost in threads.busy_threads():
        names_by_stack.setdefault(_stack_text(_from_users_code(innermost)), []).append(name)
    lines = [reason, _stack_text(traceback.extract_stack(frame)) if frame else ""]
    for stack, (name, *others) in list(names_by_stack.items())[:_MOST_THREADS]:
        who = f"and {len(others)} more are" if others else "is"
        lines += [f"The thread '{name}' {who} here:", stack]
    return printable("\n".join(lines))


def describe_error(error: BaseException) -> str:
    described = traceback.TracebackException.from_exception(error)
    described.stack = _users_part(described.stack)
    return printable("".join(described.format()).rstrip())
