"""Watches, through an audit hook, for what a program does that a seed does not control."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lowtide.determinism import audit, run_context
from lowtide.host import folder

_ESCAPES = {
    "_thread.start_new_thread": "started a thread",
    "_thread.start_joinable_thread": "started a thread",
    "socket.connect": "used a socket",
    "socket.sendto": "used a socket",
    "subprocess.Popen": "started a process",
    "os.system": "started a process",
    "os.posix_spawn": "started a process",
    "os.fork": "started a process",
    "sqlite3.connect": "opened a database",
}
# With the position of the path that each changes.
_WRITES = {
    "open": 0,
    "os.chmod": 0,
    "os.link": 1,
    "os.mkdir": 0,
    "os.remove": 0,
    "os.rename": 1,
    "os.rmdir": 0,
    "os.symlink": 1,
    "os.truncate": 0,
    "shutil.rmtree": 0,
}
_WATCHED = frozenset(_ESCAPES) | frozenset(_WRITES)


def _written_path(event: str, arguments: tuple[Any, ...]) -> str | None:
    if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT):
        return None
    if event in ("os.remove", "os.rmdir") and arguments[1] != -1:
        return None  # A step of rmtree, which has an event of its own.
    if isinstance(arguments[_WRITES[event]], int):
        return None
    path = os.fsdecode(arguments[_WRITES[event]])
    is_bytecode = (sys.pycache_prefix or "__pycache__") in path
    harmless = folder.holds(path) or path == os.devnull or is_bytecode
    return None if harmless else path


def _open_descriptors() -> dict[str, str]:
    links = {number: f"/proc/self/fd/{number}" for number in os.listdir("/proc/self/fd")}
    return {number: os.readlink(link) for number, link in links.items() if os.path.lexists(link)}


def _shared_memory() -> set[bytes]:
    """A fork does not copy these mappings. A lock of `multiprocessing` has one."""
    with open("/proc/self/maps", "rb") as maps:
        return {line for line in maps if line.split()[1] == b"rw-s"}


class Effects:
    def __init__(self) -> None:
        # What the program did before its first pipeline that forked runs must not share.
        self._unshareable: str | None = None
        self._escaped = False  # Whether it has done so at any time, seeds apart.
        self.wrote_files = False
        self.escapes: dict[str, None] = {}
        self._shared_memory = _shared_memory()
        self.take_stock()
        audit.listen(_WATCHED, self._hear)

    def take_stock(self) -> None:
        """The descriptors and threads that there are now are the host's."""
        self._descriptors = _open_descriptors()
        self._thread_count = len(os.listdir("/proc/self/task"))

    def forbid_sharing(self, reason: str) -> None:
        self._unshareable = self._unshareable or reason

    @contextmanager
    def as_the_hosts(self) -> Iterator[None]:
        """The descriptors and threads that the body leaves are not the program's."""
        descriptors, thread_count = _open_descriptors(), len(os.listdir("/proc/self/task"))
        yield
        self._descriptors.update(_open_descriptors().items() - descriptors.items())
        self._thread_count += len(os.listdir("/proc/self/task")) - thread_count

    def obstacle_to_sharing(self) -> str | None:
        """Why the runs of all seeds cannot be forked from here, if they cannot."""
        return self._unshareable or self._holding()

    def allows_pause(self) -> bool:
        """Whether runs of this very seed can be forked from here."""
        return not self._escaped and not self._holding()

    def _holding(self) -> str | None:
        """What the program has that a fork would lose, or would share with the others."""
        if threading.active_count() > 1 or len(os.listdir("/proc/self/task")) > self._thread_count:
            return "started a thread"
        for number, target in _open_descriptors().items():
            if number not in self._descriptors and target != os.devnull:
                return f"left {target} open"
        if _shared_memory() - self._shared_memory:
            return "made shared memory, or a lock of multiprocessing"
        if os.getcwd().startswith(os.readlink(folder.ROOT)):
            return "changed to its own folder"
        return None

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not run_context.driver or threading.get_ident() == run_context.starter:
            return
        if event in _ESCAPES:
            self._escaped = True
            self.forbid_sharing(_ESCAPES[event])
            if run_context.bundle:
                self.escapes[f"{run_context.bundle.transform()} {_ESCAPES[event]}"] = None
            return
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self.wrote_files = True
        if not self._escaped and (path := _written_path(event, arguments)):
            self._escaped = True
            self.forbid_sharing(f"wrote {path}")
