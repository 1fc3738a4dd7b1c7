"""Does once, before any fork, what the SDK would do again for every instance of every DoFn.

Setting up an operation unpickles its DoFn, pickles it with its windowing, unpickles that twice, and
inspects all its methods three times. That is most of a short run. Nothing here may change what a
run does, because a seed has one digest whether or not its process was forked from a filled cache.
"""

from __future__ import annotations

import base64
import bz2
import functools
import io
import itertools
import pickle
import sys
import weakref
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from apache_beam.internal import pickler
from apache_beam.portability import common_urns
from apache_beam.runners import common
from apache_beam.runners.worker import bundle_processor, operations
from apache_beam.transforms import core, userstate

#: One for each worker, and some to replace those that are discarded.
_COPIES = 6
#: Of one operation's pickle. Larger ones are mostly data, and would only make forks slower.
_MOST_BYTES = 100_000
_MOST_DOFNS = 200
_DOFN_URNS = (
    common_urns.primitives.PAR_DO.urn,
    common_urns.primitives.ASSIGN_WINDOWS.urn,
    common_urns.sdf_components.PAIR_WITH_RESTRICTION.urn,
    common_urns.sdf_components.SPLIT_AND_SIZE_RESTRICTIONS.urn,
    common_urns.sdf_components.PROCESS_SIZED_ELEMENTS_AND_RESTRICTIONS.urn,
)
_PICKLE_HOOKS = ("__setstate__", "__reduce__", "__reduce_ex__", "__new__", "__hash__")

_copies: dict[bytes, list[Any]] = {}
_stateless: set[bytes] = set()
#: By a DoFn's id: the arguments of each method under its name, and the DoFn's specs under no name.
_findings: dict[int, dict[tuple[str, ...], Any]] = {}


class Blueprints:
    """Creates operations. The SDK only looks into a pickle there, to write it again."""

    def __init__(self) -> None:
        self._read: dict[bytes, Any] = {}
        self._written: defaultdict[str, list[bytes]] = defaultdict(list)

    def create(self, factory: Any, transform_id: str, consumers: dict[str, list[Any]]) -> Any:
        written, calls = self._written[transform_id], itertools.count()

        def dumps(value: Any) -> bytes:
            call = next(calls)
            if call == len(written):
                written.append(pickler.dumps(value))
            return written[call]

        usual = bundle_processor.pickler, operations.pickler
        bundle_processor.pickler = SimpleNamespace(loads=self._loads, dumps=dumps)
        if factory.descriptor.transforms[transform_id].spec.urn in _DOFN_URNS:
            operations.pickler = bundle_processor.pickler  # Its DoFn is unpickled anew in `setup`.
        try:
            return factory.create_operation(transform_id, consumers)
        finally:
            bundle_processor.pickler, operations.pickler = usual

    def _loads(self, encoded: bytes) -> Any:
        if encoded not in self._read:
            self._read[encoded] = pickler.loads(encoded)
        return self._read[encoded]


class _PureUnpickler(pickle.Unpickler):
    """Refuses what would run the user's code, or reset a class of theirs pickled by value."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if name.startswith("_make_skeleton"):
            return functools.partial(_make_beams_class, found)
        for base in found.__mro__ if isinstance(found, type) else ():
            if _is_users(base.__module__) and any(map(vars(base).get, _PICKLE_HOOKS)):
                raise pickle.UnpicklingError(name)
        return found


def _is_users(module: str) -> bool:
    package = module.partition(".")[0]
    return package != "apache_beam" and package not in sys.stdlib_module_names


def _make_beams_class(make: Callable[..., type], *arguments: Any) -> type:
    made = make(*arguments)  # It is given its attributes later.
    if _is_users(made.__module__):
        raise pickle.UnpicklingError(made.__name__)
    return made


def _watch(dofn_data: Any, stateless: bool) -> Any:
    """Has Beam's findings about this DoFn remembered."""
    if isinstance(dofn := dofn_data[0], core.DoFn):
        _findings[id(dofn)] = {(): (set(), set())} if stateless else {}
        weakref.finalize(dofn, _findings.pop, id(dofn), None).atexit = False
    return dofn_data


def _remembering(inspect: Callable[..., Any]) -> Callable[..., Any]:
    def recall(dofn: object, *method: str) -> Any:
        found = _findings.get(id(dofn))
        if found is None:
            return inspect(dofn, *method)
        if method not in found:
            found[method] = inspect(dofn, *method)
        return found[method]

    return recall


def _take(encoded: bytes) -> Any:
    if _copies.get(encoded):
        return _copies[encoded].pop()
    return _watch(pickler.loads(encoded), stateless=encoded in _stateless)


def _add_copies(encoded: bytes) -> None:
    raw = bz2.decompress(base64.b64decode(encoded))
    for _ in range(_COPIES):
        dofn_data = _watch(_PureUnpickler(io.BytesIO(raw)).load(), stateless=True)
        if isinstance(dofn_data[0], core.DoFn):
            common.DoFnSignature(dofn_data[0])
        _copies.setdefault(encoded, []).append(dofn_data)


def fill(stateless_dofns: list[bytes]) -> None:
    """Unpickles and inspects copies of each DoFn, unless anyone could tell the difference."""
    if pickler.desired_pickle_lib is not pickler.cloudpickle_pickler:
        return
    operations.pickler = SimpleNamespace(loads=_take)
    userstate.get_dofn_specs = _remembering(userstate.get_dofn_specs)
    core.get_function_arguments = _remembering(core.get_function_arguments)
    _stateless.update(stateless_dofns)
    for encoded in stateless_dofns[:_MOST_DOFNS]:
        if len(encoded) <= _MOST_BYTES:
            with suppress(Exception):  # A true error comes again in the bundle that needs it.
                _add_copies(encoded)
