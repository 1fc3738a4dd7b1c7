"""A process that clears away the runs' folders once the command and all its runs have ended.

It has a session of its own, so that it outlives a Ctrl-C, a kill and a crash of any of them.
"""

from __future__ import annotations

import os
import select
import signal
import tempfile
from contextlib import suppress

from lowtide.host import folder

_LONGEST_WAIT_SECONDS = 10


class Janitor:
    def __init__(self, keeps_output: bool) -> None:
        #: The parent of the runs' folders.
        self.folders = tempfile.mkdtemp(prefix="lowtide-")
        # Every process forked from here on inherits the second, and closes it by ending.
        in_use_fd, self._in_use_fd = os.pipe()
        self._done_fd, done_fd = os.pipe()
        if os.fork() == 0:
            try:
                _detach(keep=(2, in_use_fd, done_fd))
                os.read(in_use_fd, 1)
                self._clear(keeps_output)
            finally:
                os._exit(0)
        os.close(in_use_fd)
        os.close(done_fd)

    def release(self) -> None:
        """This process has no more use for the folders."""
        if self._in_use_fd >= 0:
            os.close(self._in_use_fd)
            self._in_use_fd = -1

    def wait(self) -> None:
        select.select([self._done_fd], [], [], _LONGEST_WAIT_SECONDS)
        os.close(self._done_fd)

    def _clear(self, keeps_output: bool) -> None:
        for name in sorted(os.listdir(self.folders)):
            path = os.path.join(self.folders, name)
            if keeps_output and folder.holds_files(path):
                notice = f"lowtide: {{run_dir}} is {path}/run; tempfile's is {path}/tmp\n"
                with suppress(OSError):
                    os.write(2, os.fsencode(notice))
            else:
                folder.remove(path)
        with suppress(OSError):
            os.rmdir(self.folders)


def _detach(keep: tuple[int, ...]) -> None:
    os.setsid()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
        signal.signal(number, signal.SIG_IGN)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor not in keep:
            with suppress(OSError):  # That of the listing itself is closed already.
                os.close(descriptor)
