"""What the user's transforms write in the run's folders, to compare with the plain run.

Beam's own sinks are left out here: they are held to the elements that they are given.
"""

from __future__ import annotations

import os
import re
import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from lowtide._native import ResultLog
from lowtide.determinism import audit, callers, run_context
from lowtide.host import folder

_MOST_BYTES = 20_000_000
_NOW = re.compile("current_|now", re.IGNORECASE)
_DATABASE = b"SQLite format 3\0"


class WrittenFiles:
    def __init__(self, results: ResultLog) -> None:
        self._results = results
        #: By path: the jobs and steps that wrote it.
        self._writers: defaultdict[str, set[tuple[int, str]]] = defaultdict(set)
        audit.listen(("open", "os.rename", "sqlite3.connect"), self._hear)

    def hand_over(self) -> None:
        by_writer: defaultdict[tuple[int, str], list[Path]] = defaultdict(list)
        for path, writers in sorted(self._writers.items()):
            for writer in writers if _is_result(path) else ():
                by_writer[writer].append(Path(path))
                if len(writers) > 1:
                    self._results.leave_out_files(*writer, "another step writes them too")
        for writer, paths in by_writer.items():
            try:
                self._results.add_file(*writer, _lines_of(paths))
            except (OSError, ValueError, sqlite3.Error) as error:
                reason = "they are not text" if isinstance(error, UnicodeError) else str(error)
                self._results.leave_out_files(*writer, reason)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not run_context.bundle or not isinstance(arguments[0], (str, bytes, os.PathLike)):
            return
        path = os.path.normpath(os.fsdecode(arguments[0]))
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            reader = self._results.jobs() - 1, run_context.bundle.transform()
            if path.startswith(folder.TEMP_DIR) and self._writers.get(path) == {reader}:
                del self._writers[path]  # It is the step's own cache, such as a download.
            return
        if event == "os.rename":
            if path in self._writers:
                target = os.path.normpath(os.fsdecode(arguments[1]))
                self._writers[target] = self._writers.pop(path)
        elif callers.works_for_user(sys._getframe()) and not callers.is_housekeeping(
            sys._getframe()
        ):
            writer = self._results.jobs() - 1, run_context.bundle.transform()
            if folder.holds(path):
                self._writers[path].add(writer)
            elif path not in (os.devnull, ":memory:"):
                self._results.leave_out_files(*writer, "it writes outside {run_dir}")


def _is_result(path: str) -> bool:
    """Not a draft that a crash has left behind."""
    name = os.path.basename(path)
    is_draft = name.startswith((".", "tmp")) or name.endswith((".tmp", ".part", ".lock"))
    return os.path.isfile(path) and not is_draft and "/beam-temp-" not in path


def _lines_of(paths: list[Path]) -> list[str]:
    """A first line that all the files share is a header, and counts once."""
    if sum(path.stat().st_size for path in paths) > _MOST_BYTES:
        raise ValueError("they are too large")
    files = [lines for path in paths if (lines := _read(path))]
    if len({lines[0] for lines in files}) == 1 and any(len(lines) > 1 for lines in files):
        files[1:] = [lines[1:] for lines in files[1:]]
    return [line for lines in files for line in lines]


def _read(path: Path) -> list[str]:
    content = path.read_bytes()
    return _rows_of(path) if content.startswith(_DATABASE) else content.decode().splitlines()


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _rows_of(path: Path) -> list[str]:
    """Without the columns that the database fills from its clock, or by order of insertion."""
    rows = []
    with closing(sqlite3.connect(path, timeout=0)) as database:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for (table,) in database.execute(query).fetchall():
            columns = database.execute(f"PRAGMA table_info({_quoted(table)})").fetchall()
            kept = [
                name
                for _, name, kind, _, default, key in columns
                if (kind.upper(), key) != ("INTEGER", 1) and not _NOW.search(str(default))
            ]
            select = f"SELECT {', '.join(map(_quoted, kept)) or '*'} FROM {_quoted(table)}"
            rows += [f"{table}: {row}" for row in database.execute(select)]
    return rows
