"""Keeps processes from outliving the one that they work for, and from lingering as zombies."""

import ctypes
import os
import signal
from contextlib import suppress

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl


def end_with_parent() -> None:
    """Even in a call that never returns to Python."""
    _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def fork_run() -> bool:
    """True in the child. It dies with its server."""
    if os.fork() != 0:
        return False
    end_with_parent()
    return True


def adopt_orphans() -> None:
    """The first process of a container often leaves them as zombies."""
    _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def reap_ended_children() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
