"""One request for a run, and its answer. replay/process/run_channel.h describes the exchange."""

from __future__ import annotations

import os
import socket
from contextlib import suppress
from enum import IntEnum

from lowtide._native import RunSpec
from lowtide.host.processes import fork_run, reap_ended_children

_WANTS_TRACE = 1
_WANTS_DEBUGGER = 2


class Answer(IntEnum):
    OUTCOME = 1
    INPUT_ERROR = 2
    BUG = 3


class Request:
    def __init__(
        self, flags: int, spec_fd: int, trace_fd: int, answer_fd: int, output_fd: int
    ) -> None:
        self.wants_trace = bool(flags & _WANTS_TRACE)
        self.wants_debugger = bool(flags & _WANTS_DEBUGGER)
        self.spec = RunSpec.decode(os.pread(spec_fd, os.fstat(spec_fd).st_size, 0))
        os.close(spec_fd)
        self.trace_fd = trace_fd
        self.answer_fd = answer_fd
        self._output_fd = output_fd

    @staticmethod
    def receive(server: socket.socket) -> Request | None:
        """None once the command has ended."""
        flags, descriptors, _, _ = socket.recv_fds(server, 1, 4)
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        return Request(flags[0], *descriptors) if flags else None

    def redirect_output(self) -> None:
        """All that the program prints goes to the requester's stderr, apart from its stdout."""
        os.dup2(self._output_fd, 1)
        os.dup2(self._output_fd, 2)

    def answer(self, kind: Answer, content: bytes) -> None:
        os.pwrite(self.answer_fd, bytes([kind]) + content, 0)
        # The command need not wait for this process to be torn down, or for those it started.
        with suppress(OSError):
            socket.socket(fileno=os.dup(self.trace_fd)).shutdown(socket.SHUT_WR)

    def serve_paused(self) -> Request | None:
        """Announces the pause, and forks for each request that then comes. Returns that request in
        each child, and None in this process once there are no more."""
        with socket.socket(fileno=os.dup(self.trace_fd)) as server:
            server.send(b"p")
            while request := Request.receive(server):
                if fork_run():
                    self.close()
                    return request
                request.close()
                reap_ended_children()
        return None

    def close(self) -> None:
        os.close(self.trace_fd)
        os.close(self.answer_fd)
        os.close(self._output_fd)
