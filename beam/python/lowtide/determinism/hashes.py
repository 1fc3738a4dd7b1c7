"""Hashes instances of the user's classes by their order of first use, and not by their address.

Addresses depend on all that the process did before, so a set of such objects would have one order
in a forked run and another in its replay.

Only the type's C slot changes. A `__hash__` attribute would be taken for the user's own by
`dataclass` and by pickling, and would hide the hash of a base class later in the resolution order.
Python overwrites the slot as usual if the class is given a `__hash__` afterwards.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import ctypes
import sys
import threading
import weakref
import zlib
from collections import Counter
from os import getpid

from lowtide._native import set_replacement
from lowtide.determinism import callers
from lowtide.determinism.actors import run_context

#: Of `tp_hash` in `PyTypeObject`.
_SLOT_OFFSET = 15 * ctypes.sizeof(ctypes.c_void_p)

_hashed: Counter[str] = Counter()
#: By address. The weak reference is kept for its callback, which removes the entry.
_hashes: dict[int, tuple[int, object]] = {}


def _hash(instance: object) -> int:
    address = id(instance)
    if address not in _hashes:
        name = type(instance).__qualname__
        _hashed[name] += 1
        # Scrambled, or a set would seem to keep the order of insertion.
        value = zlib.crc32(f"{name} {_hashed[name]}".encode())
        forget = _hashes.pop
        _hashes.setdefault(address, (value, weakref.ref(instance, lambda _: forget(address, 0))))
    return _hashes[address][0]


_hash_function = ctypes.PYFUNCTYPE(ctypes.c_ssize_t, ctypes.py_object)(_hash)


def _slot(cls: type) -> ctypes.c_void_p:
    return ctypes.c_void_p.from_address(id(cls) + _SLOT_OFFSET)


def _is_in_users_folders(cls: type) -> bool:
    module = str(vars(cls).get("__module__"))
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is not None and callers.is_users(module) and not callers.is_installed(file)


def _on_new_class(cls: type) -> None:
    # The end of an instance is seen by a weak reference, which may be cleared before `__del__`.
    if (
        run_context.driver
        and _slot(cls).value == _slot(object).value
        and cls.__weakrefoffset__
        and not hasattr(cls, "__del__")
        and _is_in_users_folders(cls)
    ):
        _slot(cls).value = ctypes.cast(_hash_function, ctypes.c_void_p).value


def cover_futures_and_threads() -> None:
    """`as_completed` and `asyncio.wait` keep futures in sets. Call it before there are any."""
    kinds = (concurrent.futures.Future, asyncio.Future, asyncio.Task)
    for cls in (*kinds, threading.Thread, threading.Timer):
        _slot(cls).value = ctypes.cast(_hash_function, ctypes.c_void_p).value


def shift_addresses() -> object:
    """While the result lives, small objects get other addresses than in a sibling process.

    Two forks of one process would agree on what depends on addresses, though no replay could.
    """
    # The allocator fills the holes next, in an order that depends on the process.
    order = sorted(range(100 + getpid() % 101), key=lambda n: hash((getpid(), n)))
    blocks = {n: (object(), n / 2, *map(bytes, range(8, 96, 16))) for n in range(len(order))}
    for n in order[::2]:
        del blocks[n]
    return blocks


def patch() -> None:
    set_replacement(vars(object)["__init_subclass__"], _on_new_class)
