"""Tells from the stack whose code makes a call: the user's, or Beam's or Lowtide's own."""

from __future__ import annotations

import sys
import sysconfig
import traceback
from collections.abc import Iterable
from types import FrameType

from lowtide._text import printable

_LIBRARY_FOLDERS = ("site-packages", "dist-packages", sysconfig.get_path("purelib"))
#: Libraries that Beam calls for itself. As with the standard library, their caller decides.
_HELPERS = ("google.protobuf.", "dill.")
#: What these read goes to a log or into a cache. A forked run may find the cache filled already.
_HOUSEKEEPING = frozenset({"importlib", "linecache", "logging", "warnings", "zoneinfo"})
#: Of the test that is running. It counts as the user's even if it is one of Beam's.
test_modules: set[str] = set()


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def package_of(frame: FrameType) -> str:
    return module_of(frame).partition(".")[0]


def is_installed(file: str) -> bool:
    return any(folder in file for folder in _LIBRARY_FOLDERS)


def is_helper(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names or module.startswith(_HELPERS)


def is_users(module: str) -> bool:
    """A library that the user brings counts as theirs."""
    if module.partition(".")[0] in ("apache_beam", "lowtide"):
        return module.startswith("apache_beam.examples.") or module in test_modules
    return not is_helper(module)


def is_users_own(frame: FrameType) -> bool:
    """Not a library's, whose calls depend on caches that differ between a run and its replay."""
    return is_users(module_of(frame)) and not is_installed(frame.f_code.co_filename)


def is_housekeeping(frame: FrameType | None) -> bool:
    while frame and package_of(frame) not in _HOUSEKEEPING:
        frame = frame.f_back
    return frame is not None


def works_for_user(frame: FrameType | None) -> bool:
    """Whether the user's code called this, at any remove, and not by way of the runner."""
    while frame and not module_of(frame).startswith("lowtide.runner."):
        if is_users(module_of(frame)):
            return True
        frame = frame.f_back
    return False


def _users_line(innermost_first: Iterable[tuple[FrameType, int]]) -> tuple[str, int]:
    """The user's own code comes before a library that they bring. ("", 0) if there is neither."""
    lines = [
        (printable(frame.f_code.co_filename), line or 0)
        for frame, line in innermost_first
        if is_users(module_of(frame))
        and package_of(frame) not in ("_pytest", "pluggy")
        and frame.f_code.co_filename != "<string>"
    ]
    return min(lines, key=lambda each: is_installed(each[0]), default=("", 0))


def line_of_error(error: BaseException) -> tuple[str, int]:
    return _users_line(reversed(list(traceback.walk_tb(error.__traceback__))))


def line_of_call(frame: FrameType | None) -> tuple[str, int]:
    return _users_line(traceback.walk_stack(frame) if frame else ())


def caller_outside_standard_library() -> FrameType | None:
    frame: FrameType | None = sys._getframe(1)
    while frame and (
        package_of(frame) in sys.stdlib_module_names or package_of(frame) == "lowtide"
    ):
        frame = frame.f_back
    return frame
