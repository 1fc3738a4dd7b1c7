"""Seeded randomness for `random`, `os.urandom` and all that is built on them, such as `uuid`.

Each actor draws from its own generators: a bundle by the run's seed, and the program by the data
seed, so that the runs of a sweep have the same input. Until the first pipeline runs, libraries draw
from generators that ignore both.
"""

from __future__ import annotations

import _random
import hashlib
import os
import random
import sys
import uuid
from collections.abc import Callable
from typing import Any

from lowtide._native import set_replacement, unpatched
from lowtide.determinism.actors import Actor, run_context
from lowtide.determinism.callers import caller_outside_standard_library, is_installed, module_of
from lowtide.determinism.observations import note_outside_use, note_variety

_real_urandom = unpatched(os.urandom)
_real_seed = unpatched(_random.Random.seed)
_real_bits = unpatched(_random.Random.getrandbits)

_DRAWS = "it draws on chance"
_GLOBAL = random.random.__self__  # type: ignore[attr-defined]
_UUID_SOURCES = {name: getattr(uuid, name) for name in ("_generate_time_safe", "getnode")}


def _keyed(*key: object) -> _random.Random:
    digest = hashlib.blake2b(repr(key).encode(), digest_size=16).digest()
    generator = _random.Random.__new__(_random.Random)
    _real_seed(generator, int.from_bytes(digest, "big"))
    return generator


def _calling_library() -> str | None:
    frame = caller_outside_standard_library()
    if frame is None:
        return "python"
    return module_of(frame) if is_installed(frame.f_code.co_filename) else None


def _generator(actor: Actor, purpose: str) -> Any:
    generators = actor.generators
    if purpose not in generators:
        if run_context.on_early_draw:
            if library := _calling_library():
                purpose = f"{purpose} for {library}"
                return generators.get(purpose) or generators.setdefault(purpose, _keyed(purpose))
            if run_context.data_seed is None:
                run_context.on_early_draw()
        seed = run_context.data_seed if actor is run_context.driver else None
        seed = run_context.seed if seed is None else seed
        generators[purpose] = _keyed(seed, actor.identity, purpose)
    return generators[purpose]


def _entropy(actor: Actor, bits: int) -> int:
    note_variety(_DRAWS)
    note_outside_use(lasting=True)  # It may seed a generator whose draws are not seen.
    return int(_real_bits(_generator(actor, "entropy"), bits))


def _urandom(size: int, /) -> bytes:
    actor = run_context.actor()
    if actor is None or size <= 0:
        return _real_urandom(size)
    return _entropy(actor, 8 * size).to_bytes(size, "big")


def _seed(generator: _random.Random, value: object = None, /) -> None:
    actor = run_context.actor()
    if actor is not None:
        if value is None:
            value = _entropy(actor, 128)
        if generator is _GLOBAL:
            generator = actor.generators["random"] = _keyed()
    _real_seed(generator, value)


def _patch_global_generator(method: Callable[..., Any]) -> None:
    real = unpatched(method)

    def call(generator: _random.Random, *arguments: object) -> Any:
        # The SDK draws when to compact state, which the user's code cannot notice.
        if not module_of(sys._getframe(1)).startswith("apache_beam.runners."):
            note_variety(_DRAWS)
            note_outside_use()
        if generator is _GLOBAL and (actor := run_context.actor()):
            generator = _generator(actor, "random")
        return real(generator, *arguments)

    set_replacement(method, call)


def patch() -> None:
    set_replacement(os.urandom, _urandom)
    set_replacement(_random.Random.seed, _seed)
    for name in ("random", "getrandbits", "getstate", "setstate"):
        _patch_global_generator(getattr(_random.Random, name))


def _random_node() -> int:
    return int.from_bytes(os.urandom(6), "big") | 1 << 40


def switch(on: bool) -> None:
    """Keeps `uuid1` from libuuid and the network card, and from what it gave in an earlier run."""
    vars(uuid).update(_UUID_SOURCES)
    if on:
        vars(uuid).update(_generate_time_safe=None, getnode=_random_node, _last_timestamp=None)
