"""Describes all the memory that a DoFn's code can reach, so that a change in it can be seen.

It errs on the side of giving up. An iterator, a file, an installed library or anything else whose
insides it cannot see makes the whole description None.
"""

from __future__ import annotations

import datetime
import decimal
import enum
import logging
import pathlib
import re
import sys
from collections import deque
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from apache_beam import coders
from apache_beam.metrics.metricbase import Metric
from apache_beam.transforms import core, userstate
from apache_beam.utils.timestamp import Duration, Timestamp

from lowtide.determinism import callers

_MOST_OBJECTS = 20_000
_VALUES = (
    *(type(None), type(...), int, float, complex, str, bytes, bytearray, range, enum.Enum),
    *(datetime.date, datetime.time, datetime.timedelta, datetime.tzinfo, decimal.Decimal),
    *(pathlib.PurePath, re.Pattern, Duration, Timestamp),
)
#: Nothing that the user's code can read of these ever changes.
_CONSTANTS = (
    *(coders.Coder, core._DoFnParam, logging.Logger, Metric),
    *(userstate.StateSpec, userstate.TimerSpec),
)
_COLLECTIONS = (list, tuple, set, frozenset, deque)
#: With these, code can reach what it does not name. A relative import may have no name at all.
_BLIND_NAMES = frozenset(
    {"", "__import__", "environ", "eval", "exec", "globals", "import_module", "modules"}
)


class _UnseenError(Exception):
    pass


def describe(root: object) -> list[Any] | None:
    """Equal at two moments only if nothing that `root` can reach has changed."""
    description: list[Any] = []
    seen: dict[int, tuple[int, object]] = {}
    left = [root]
    try:
        while left and len(description) < _MOST_OBJECTS:
            each = left.pop()
            if (isinstance(each, _VALUES) and not _is_users(type(each))) or isinstance(
                each, enum.Enum
            ):
                description.append((type(each), repr(each)))
            elif id(each) in seen:
                description.append(seen[id(each)][0])
            else:
                seen[id(each)] = len(seen), each
                parts = list(_parts_of(each))
                description.append((type(each), None if parts else _name_of(each), len(parts)))
                left += parts
    except Exception:  # The user's own objects may raise anything.
        return None
    return None if left else description


def _name_of(each: object) -> object:
    """Of what has no parts to tell it from another of its type."""
    return None if isinstance(each, (*_COLLECTIONS, dict)) else id(each)


def _is_users(each: Any) -> bool:
    return callers.is_users(str(each.__module__))


def _parts_of(each: Any) -> Iterator[object]:
    if isinstance(each, _CONSTANTS):
        return
    if isinstance(each, ModuleType):
        yield from _parts_of_module(each)
    elif isinstance(each, type):
        yield from _parts_of_class(each)
    elif isinstance(each, FunctionType):
        yield from _parts_of_function(each)
    elif isinstance(each, MethodType):
        yield from (each.__self__, each.__func__)
    elif isinstance(each, BuiltinFunctionType):
        yield each.__self__
    elif isinstance(each, staticmethod | classmethod):
        yield each.__func__
    elif isinstance(each, property):
        yield from (each.fget, each.fset)
    else:
        yield from _parts_of_instance(each)


def _is_own_module(name: str) -> bool:
    """False for Python's and Beam's, in which the user's code keeps nothing."""
    if not callers.is_users(name):
        return False
    module = sys.modules.get(name)
    file = getattr(module, "__file__", None) or ".py"
    if callers.is_installed(file) or not file.endswith(".py"):
        raise _UnseenError
    return True


def _attributes(holder: object) -> Iterator[object]:
    for name, value in vars(holder).items():
        is_pythons = name.startswith("__") and name.endswith("__") and not callable(value)
        if not is_pythons and name != "_abc_impl":
            yield from (name, value)


def _parts_of_module(module: ModuleType) -> Iterator[object]:
    if _is_own_module(module.__name__):
        yield from _attributes(module)


def _parts_of_class(kind: type) -> Iterator[object]:
    if _is_own_module(kind.__module__):
        yield from kind.__bases__
        yield from _attributes(kind)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _parts_of_function(function: FunctionType) -> Iterator[object]:
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    if not _is_own_module(str(function.__globals__.get("__name__"))):
        return
    yield from (function.__defaults__, function.__kwdefaults__, vars(function))
    package = function.__globals__.get("__package__")
    for name in _names_in(function.__code__):
        if name in _BLIND_NAMES:
            raise _UnseenError
        yield function.__globals__.get(name)
        yield from (sys.modules.get(name), sys.modules.get(f"{package}.{name}"))


def _parts_of_instance(each: Any) -> Iterator[object]:
    kind = type(each)
    if isinstance(each, dict):
        yield from (part for item in dict.items(each) for part in item)
        yield getattr(each, "default_factory", None)
    elif isinstance(each, _COLLECTIONS):
        yield from each
    elif not all(_is_plain_base(base) for base in kind.__mro__[:-1]):
        raise _UnseenError
    if _is_users(kind) or isinstance(each, core.DoFn):
        yield kind
        if hasattr(each, "__dict__"):
            yield from _attributes(each)


def _is_plain_base(base: type) -> bool:
    """Whether it keeps all that an instance holds in the instance's `__dict__`."""
    if _is_users(base):
        return not vars(base).get("__slots__")
    return issubclass(core.DoFn, base) or base.__module__ in ("abc", "typing")
