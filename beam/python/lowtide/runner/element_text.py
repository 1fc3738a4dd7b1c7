"""An element as text that is the same for equal elements: see Sighting in engine/events/events.h.

A list counts as a multiset, for it is often a group. None of the user's code runs here, except the
`__repr__` of an object that shows its fields in no other way.
"""

from __future__ import annotations

import enum
import functools
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from apache_beam.coders import coder_impl
from apache_beam.pvalue import Row

SCALARS = frozenset({str, int, float, bool, bytes, type(None)})
_MOST_ITEMS = 100_000


class UncomparableError(Exception):
    """Its text says why."""


class _Writer:
    def __init__(self, private: bool) -> None:
        self._private = private
        self._items = 0

    def text(self, value: Any) -> str:
        kind = type(value)
        if kind in SCALARS:
            return repr(value)
        if kind is tuple:
            return f"({', '.join(self._each(value))})"
        if isinstance(value, (list, deque, coder_impl._ConcatSequence)):
            return f"[{', '.join(sorted(self._each(value)))}]"
        if isinstance(value, Mapping):
            return f"{{{self._fields(value.items(), self.text, ': ')}}}"
        if isinstance(value, Set):
            return f"{{{', '.join(sorted(self._each(value)))}}}"
        return self._other(value)

    def _each(self, values: Iterable[Any]) -> list[str]:
        texts = [repr(each) if type(each) in SCALARS else self.text(each) for each in values]
        self._count(len(texts))
        return texts

    def _fields(self, fields: Iterable[Any], name: Callable[[Any], str], joint: str) -> str:
        texts = sorted(f"{name(key)}{joint}{self.text(value)}" for key, value in fields)
        self._count(len(texts))
        return ", ".join(texts)

    def _count(self, items: int) -> None:
        self._items += items
        if self._items > _MOST_ITEMS:
            raise UncomparableError("an element is too large")

    def _other(self, value: Any) -> str:
        kind = type(value)
        package = kind.__module__.partition(".")[0]
        # A Row comes out of its coder as a named tuple.
        if isinstance(value, Row) or (isinstance(value, tuple) and hasattr(value, "_fields")):
            named: Any = value
            return f"({self._fields(named._asdict().items(), str, '=')})"
        if isinstance(value, tuple):
            return f"({', '.join(self._each(value))})"
        if package == "numpy" and hasattr(value, "tolist"):
            self._count(value.size)
            return repr(value.tolist())
        if package in ("pandas", "pyarrow"):
            raise UncomparableError(f"a {kind.__name__} does not show all its values")
        is_plain = isinstance(value, (enum.Enum, type, str, bytes, int, float, BaseException))
        if not is_plain and not callable(value) and getattr(value, "__dict__", None):
            fields = (
                (name, field)
                for name, field in vars(value).items()
                if (self._private or name[:1] != "_")
                and not isinstance(getattr(kind, name, None), functools.cached_property)
            )
            return f"{kind.__name__}({self._fields(fields, str, '=')})"
        text = repr(value)
        if " at 0x" in text:
            raise UncomparableError(f"a {kind.__name__} shows only its address")
        return text


def text_of(value: Any, private: bool = True) -> str:
    """Without `private`, such attributes are left out, as they may be caches."""
    try:
        return _Writer(private).text(value)
    except UncomparableError:
        raise
    except Exception as error:
        reason = f"reading an element raises {type(error).__name__}"
        raise UncomparableError(reason) from None
