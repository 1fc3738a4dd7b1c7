"""Marks the branches that a run takes in the user's own code, for a guided sweep."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TYPE_CHECKING, Any

from lowtide.determinism import callers

if TYPE_CHECKING:
    from lowtide._native import Bundle


class Branches:
    """A branch is a pair of lines that ran one after the other. Each is marked once in a job."""

    def __init__(self) -> None:
        self._is_own: dict[str, bool] = {}
        self._taken: set[tuple[str, int, int]] = set()
        self._bundle: Bundle | None = None

    @contextmanager
    def traced(self, bundle: Bundle) -> Iterator[None]:
        self._bundle, other = bundle, sys.gettrace()
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(other)

    def _enter(self, frame: FrameType, _event: str, _value: object) -> Callable[..., Any] | None:
        file = frame.f_code.co_filename
        if (is_own := self._is_own.get(file)) is None:
            is_own = self._is_own[file] = callers.is_users_own(frame)
        if not is_own:
            return None
        last_line = frame.f_lineno

        def follow(at: FrameType, _event: str, _value: object) -> Callable[..., Any]:
            nonlocal last_line
            branch, last_line = (file, last_line, at.f_lineno), at.f_lineno
            if branch not in self._taken and self._bundle and self._bundle.alive():
                self._taken.add(branch)
                # Without its folder, so that a sweep finds the same wherever the files lie.
                self._bundle.mark(os.fsencode(f"{os.path.basename(file)}:{branch[1:]}"))
            return follow

        return follow
