"""Sees whether a step changes an element that it has received or emitted."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from lowtide._text import printable
from lowtide.runner.element_text import SCALARS, UncomparableError, text_of

if TYPE_CHECKING:
    from lowtide._native import WarningLog

#: For each step, of its inputs and of its outputs.
_MOST_CHECKS = 100
_SHOWN = 160


def _is_frozen(value: Any) -> bool:
    return type(value) in SCALARS or (type(value) is tuple and all(map(_is_frozen, value)))


class Mutations:
    """Those of one job. Only the first is told: the steps around its own see the same change."""

    def __init__(self, warnings: WarningLog) -> None:
        self._warnings = warnings
        self._checks: Counter[tuple[str, str]] = Counter()
        self._found = False

    def watch(self, step: str, when: str) -> Watch:
        return Watch(self, step, when)

    def snapshot(self, step: str, when: str, value: Any) -> str | None:
        if self._found or self._checks[step, when] >= _MOST_CHECKS:
            return None
        self._checks[step, when] += 1
        try:
            return None if _is_frozen(value) else text_of(value, private=False)
        except (UncomparableError, RecursionError):
            self._checks[step, when] = _MOST_CHECKS
            return None

    def check(self, step: str, when: str, value: Any, before: str) -> None:
        try:
            after = before if self._found else text_of(value, private=False)
        except UncomparableError:
            return
        if after != before:
            self._found = True
            detail = (
                f"it changed an element after it had {when} it, which fused steps then see\n"
                f"before: {before[:_SHOWN]}\nafter:  {after[:_SHOWN]}"
            )
            self._warnings.warn(step, "element-mutated", printable(detail), "", 0)


class Watch:
    """Holds on to the latest element, until its step has finished the bundle."""

    def __init__(self, mutations: Mutations, step: str, when: str) -> None:
        self._mutations = mutations
        self._who = step, when
        self._held: tuple[Any, str] | None = None

    def hold(self, element: Any) -> None:
        text = self._mutations.snapshot(*self._who, element.value)
        self._held = None if text is None else (element.value, text)

    def check(self, _element: Any = None) -> None:
        if self._held is not None:
            self._mutations.check(*self._who, *self._held)

    def release(self) -> None:
        self.check()
        self._held = None
