"""What the C++ command line asks of Python: a program's sources, and a server for its runs."""

from __future__ import annotations

import ctypes
import os
import signal
import sys

from lowtide import _native

_ADDR_NO_RANDOMIZE = 0x0040000
_FIXED = "LOWTIDE_HASH_ORDER_FIXED"


def fix_hash_order() -> None:
    """Starts the interpreter again, if need be, so that sets have the same order in every run.

    Strings hash by PYTHONHASHSEED. None, classes and functions hash by their address, which stays
    put only without address randomisation; a sandbox may refuse that, and the run goes on.
    """
    personality = ctypes.CDLL(None).personality
    current = personality(ctypes.c_ulong(0xFFFFFFFF))
    if os.environ.pop(_FIXED, None):
        personality(current & ~_ADDR_NO_RANDOMIZE)  # For the processes that the program starts.
        return
    personality(current | _ADDR_NO_RANDOMIZE)
    environment = {**os.environ, "PYTHONHASHSEED": "0", _FIXED: "1"}
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


class _ProgramHost:
    def __init__(self, single_run: bool) -> None:
        self._single_run = single_run
        self._sockets: list[int] = []

    def sources(self, path: bytes, /) -> list[bytes]:
        from lowtide.host.sources import sources_of

        return [os.fsencode(source) for source in sources_of(os.fsdecode(path))]

    def serve(self, directory: bytes, path: bytes, arguments: list[bytes], start_us: int, /) -> int:
        from lowtide.host.beam_import import import_beam

        import_beam(start_us)
        from lowtide.host.program import Program
        from lowtide.host.server import start_server

        program = Program(
            os.fsdecode(directory), os.fsdecode(path), [os.fsdecode(word) for word in arguments]
        )
        self._sockets.append(start_server(program, self._single_run, others=self._sockets))
        return self._sockets[-1]


def run_command(arguments: list[str]) -> int:
    # Python would not see these signals until the command had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    host = _ProgramHost(single_run=arguments[:1] in (["run"], ["replay"]))
    return _native.run_command_line([os.fsencode(word) for word in arguments], host)
