"""Dates the files in the run's folders by the simulated clock.

`MatchFiles` puts a file's time into its elements, so with the real one no two runs would agree.
"""

from __future__ import annotations

import os
from typing import Any

from lowtide.determinism import audit, run_context
from lowtide.host import folder

#: By path: when it was last opened for writing, or None if the program has since set its time.
_written_us: dict[str, int | None] = {}


def _in_folder(path: Any) -> str | None:
    if not isinstance(path, (str, bytes, os.PathLike)):
        return None
    name = os.path.normpath(os.fsdecode(path))
    return name if folder.holds(name) else None


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    actor, path = run_context.actor(), _in_folder(arguments[0])
    if actor is None or path is None:
        return
    if event == "open":
        _written_us[path] = max(actor.now_us(), (_written_us.get(path) or 0) + 1)
    elif event == "os.utime":
        _written_us[path] = actor.now_us() if arguments[1:3] == (None, None) else None
    elif path in _written_us and (target := _in_folder(arguments[1])):
        _written_us[target] = _written_us[path]


def install() -> None:
    real_getmtime = os.path.getmtime

    def getmtime(filename: Any) -> float:
        real, path = real_getmtime(filename), _in_folder(filename)
        time_us = _written_us.get(path, run_context.start_us) if path else None
        return real if time_us is None else time_us / 1e6

    os.path.getmtime = getmtime
    audit.listen(("open", "os.rename", "os.utime"), _hear)
