"""What the C++ command line asks of Python: a program's sources, and a server for its runs."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from contextlib import closing

from lowtide import _native
from lowtide.host.janitor import Janitor

_ADDR_NO_RANDOMIZE = 0x0040000
_FIXED = "LOWTIDE_ENVIRONMENT_FIXED"


def _fixed_environment() -> dict[str, str]:
    """The host's, but for its time zone and locale."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("LC_") and name != "PYTHONUTF8"
    }
    # With this LANGUAGE, the many argument parsers of Beam look for no translations.
    place = {"TZ": "UTC", "LANG": "C.UTF-8", "LANGUAGE": "C"}
    return {**kept, **place, "PYTHONHASHSEED": "0", _FIXED: "1"}


def fix_hash_order() -> None:
    """Starts the interpreter again, once, so that a run is the same on every host.

    Strings hash by PYTHONHASHSEED. None, classes and functions hash by their address, which stays
    put only without address randomisation; a sandbox may refuse that, and the run goes on.
    """
    personality = ctypes.CDLL(None).personality
    current = personality(ctypes.c_ulong(0xFFFFFFFF))
    if os.environ.pop(_FIXED, None):
        personality(current & ~_ADDR_NO_RANDOMIZE)  # For the processes that the program starts.
        return
    personality(current | _ADDR_NO_RANDOMIZE)
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], _fixed_environment())


def import_shared(start_us: int, is_test: bool) -> None:
    """Imports what all runs of the program share."""
    from lowtide.host.beam_import import import_beam

    import_beam(start_us)
    if is_test:
        from lowtide.host.hosted_test import import_pytest

        import_pytest()


class ProgramHost:
    def __init__(self, single_run: bool) -> None:
        self._single_run = single_run
        self._sockets: list[int] = []
        self._janitor: Janitor | None = None

    def sources(self, path: bytes, /) -> list[bytes]:
        from lowtide.host.sources import sources_of

        return [os.fsencode(source) for source in sources_of(os.fsdecode(path))]

    def serve(self, directory: bytes, path: bytes, arguments: list[bytes], start_us: int, /) -> int:
        # Before the import, so that the janitor is a small process.
        self._janitor = self._janitor or Janitor(keeps_output=self._single_run)
        import_shared(start_us, is_test=b"::" in path)
        from lowtide.host.program import Program
        from lowtide.host.server import start_server

        program = Program(
            os.fsdecode(directory), os.fsdecode(path), [os.fsdecode(word) for word in arguments]
        )
        self._sockets.append(start_server(program, self._single_run, self._janitor, self._sockets))
        return self._sockets[-1]

    def close(self) -> None:
        """Once the command has closed the servers' sockets. Returns when the folders are gone."""
        if self._janitor:
            self._janitor.release()
            self._janitor.wait()


def run_command(arguments: list[str], host: ProgramHost | None = None) -> int:
    # Python would not see these signals until the command had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    host = host or ProgramHost(single_run=arguments[:1] in (["run"], ["replay"]))
    with closing(host):
        return _native.run_command_line([os.fsencode(word) for word in arguments], host)
