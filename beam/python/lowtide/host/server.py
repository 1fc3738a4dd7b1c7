"""The fork server of one program. It lives until the command closes its socket."""

from __future__ import annotations

import gc
import os
import signal
import socket
import sys
import traceback

from lowtide.host.conclusion import flush_output
from lowtide.host.execution import Execution
from lowtide.host.janitor import Janitor
from lowtide.host.processes import fork_run, reap_ended_children
from lowtide.host.program import Program
from lowtide.host.request import Request
from lowtide.host.watchdog import BlockedSites


class _Server:
    def __init__(
        self, requests: socket.socket, program: Program, single_run: bool, janitor: Janitor
    ) -> None:
        self._requests = requests
        self._program = program
        self._single_run = single_run
        self._janitor = janitor
        self._blocked_sites = BlockedSites()
        self._turn_fd = -1
        self._console = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")

    def serve(self) -> None:
        request = self._fork_for_each_request(offer_first=not self._single_run)
        if request is None:
            return
        take_over = self._take_over if self._turn_fd >= 0 else None
        Execution(
            self._program, request, self._janitor, self._single_run, self._blocked_sites, take_over
        ).run()

    def _fork_for_each_request(self, offer_first: bool) -> Request | None:
        """Returns a request in each child, and None in this process once there are no more.

        With `offer_first`, it waits while the first child holds a pipe open, which that child does
        for as long as it might serve in this process's place.
        """
        while request := Request.receive(self._requests):
            waiting_fd, turn_fd = os.pipe() if offer_first else (-1, -1)
            if fork_run():
                self._give_up_turn()
                self._turn_fd = turn_fd
                return request
            request.close()
            reap_ended_children()
            if offer_first:
                os.close(turn_fd)
                os.read(waiting_fd, 1)
                os.close(waiting_fd)
                offer_first = False
        return None

    def _give_up_turn(self) -> None:
        if self._turn_fd >= 0:
            os.close(self._turn_fd)
            self._turn_fd = -1

    def _take_over(self, first: Request, obstacle: str | None) -> Request | None:
        """At the first pipeline of the first run. Returns in each run that is forked from here."""
        if obstacle:
            self._give_up_turn()
            print(
                f"lowtide: each run starts {self._program.name} from the top, which is slower: "
                f"before its first pipeline it {obstacle}",
                file=self._console,
            )
            return None
        flush_output()
        gc.freeze()
        if fork_run():
            self._give_up_turn()
            return first
        first.close()
        for output in (1, 2):
            os.dup2(self._console.fileno(), output)
        return self._fork_for_each_request(offer_first=False) or os._exit(0)


def _detach(single_run: bool) -> None:
    os.dup2(2, 1)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if not single_run:
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
    # The command decides what Ctrl-C means, and a run ends as soon as the command has.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)


def start_server(program: Program, single_run: bool, janitor: Janitor, others: list[int]) -> int:
    """Returns the socket for requests. `others` are the sockets of the servers started earlier."""
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    flush_output()
    if os.fork() != 0:
        theirs.close()
        return ours.detach()
    try:
        for descriptor in (ours.detach(), *others):
            os.close(descriptor)
        _detach(single_run)
        _Server(theirs, program, single_run, janitor).serve()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
