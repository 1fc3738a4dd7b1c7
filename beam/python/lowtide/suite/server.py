"""The sweep server. It reads a command from each line of a socket, and answers with a line."""

from __future__ import annotations

import json
import os
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from typing import IO, NoReturn

from lowtide import _native
from lowtide.host.command import ProgramHost, fix_hash_order, import_shared, run_command
from lowtide.host.processes import adopt_orphans, end_with_parent, reap_ended_children
from lowtide.host.sources import sources_of
from lowtide.suite import endings

#: For the endings of a command that has started the interpreter again.
_ENDINGS_VARIABLE = "LOWTIDE_ENDINGS_FD"


class _WarmHost(ProgramHost):
    def __init__(self, words: list[str], endings_fd: int) -> None:
        super().__init__(single_run=False)
        self._words = words
        self._endings_fd = endings_fd

    def serve(self, directory: bytes, path: bytes, arguments: list[bytes], start_us: int, /) -> int:
        if start_us != _native.PROGRAM_START_US:
            # A feed has set the clock, and Beam keeps what it read there while it was imported.
            os.set_inheritable(self._endings_fd, True)
            os.environ[_ENDINGS_VARIABLE] = str(self._endings_fd)
            os.execv(sys.executable, [sys.executable, "-m", "lowtide.suite.server", *self._words])
        return super().serve(directory, path, arguments, start_us)


def _run_in_child(words: list[str], output: IO[bytes], endings_file: IO[bytes]) -> NoReturn:
    code = 70
    try:
        end_with_parent()
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        endings.write_to(endings_file.fileno())
        code = run_command(words, _WarmHost(words, endings_file.fileno()))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="backslashreplace")


def _answer(words: list[str], client: socket.socket) -> dict[str, object]:
    with suppress(_native.InputError):
        sources_of(words[1])  # For the other tests of the file too.
    with tempfile.TemporaryFile("a+b") as output, tempfile.TemporaryFile("a+b") as endings_file:
        if (child := os.fork()) == 0:
            os.close(client.detach())
            _run_in_child(words, output, endings_file)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        reap_ended_children()
        return {"code": code, "output": _text_of(output), "endings": _text_of(endings_file)}


def main() -> None:
    fix_hash_order()
    os.environ["LOWTIDE_PYTHON"] = sys.executable
    if descriptor := os.environ.pop(_ENDINGS_VARIABLE, None):
        endings.write_to(int(descriptor))
        sys.exit(run_command(sys.argv[1:]))
    end_with_parent()
    adopt_orphans()
    with suppress(_native.InputError):  # Each command meets it again, and reports it.
        import_shared(_native.PROGRAM_START_US, is_test=True)
    with socket.socket(fileno=int(sys.argv[1])) as client, client.makefile("rb") as commands:
        client.set_inheritable(False)
        for line in commands:
            client.sendall(json.dumps(_answer(json.loads(line), client)).encode() + b"\n")


if __name__ == "__main__":
    main()
