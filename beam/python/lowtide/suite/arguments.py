"""The words of the `lowtide sweep` that stands for a test."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import pytest

DEFAULT_SEEDS = 20
_MARKER_FLAGS = ("drain", "strict", "offline")
#: The options that decide how a test is imported and run, and whether each has a value.
_PASSED_ON = {
    **dict.fromkeys(["-c", "--config-file", "-o", "--override-ini", "-p"], True),
    **dict.fromkeys(["-W", "--pythonwarnings", "--log-level", "--asyncio-mode"], True),
    **dict.fromkeys(["--import-mode", "--rootdir", "--confcutdir", "--assert"], True),
    **dict.fromkeys(["--noconftest", "--runxfail", "--doctest-modules"], False),
    "--disable-plugin-autoload": False,
}
#: The values of `-p` that concern only the user's own pytest.
_OWN_PLUGINS = ("lowtide.pytest_plugin", "xdist.plugin", "no:cacheprovider")
_ACTIONS_WITH_VALUES = ("store", "append", "extend")


def folder_of(item: pytest.Item) -> Path:
    name = re.sub(r"[^\w.-]+", "_", item.name)[:80]
    unique = zlib.crc32(item.nodeid.encode())
    return Path(item.config.getoption("lowtide_out"), f"{name}-{unique:08x}")


def _from_start(item: pytest.Item, path: Path) -> str:
    start = item.config.invocation_params.dir
    return str(path.relative_to(start) if path.is_relative_to(start) else path)


def _input_of(item: pytest.Item) -> str:
    """Not from the node id, to which xdist adds the name of a group."""
    chain = item.listchain()
    file = max(at for at, node in enumerate(chain) if isinstance(node, pytest.File))
    return "::".join([_from_start(item, item.path), *(node.name for node in chain[file + 1 :])])


def _sweep_options(item: pytest.Item) -> list[str]:
    marker = item.get_closest_marker("lowtide") or pytest.mark.lowtide.mark
    if marker.args or set(marker.kwargs) - {"seeds", "feeds", *_MARKER_FLAGS}:
        pytest.fail(
            "the marker `lowtide` takes only seeds=N, drain=True, strict=True, offline=True and "
            "feeds={NAME: FILE}",
            pytrace=False,
        )
    chosen = dict(marker.kwargs)
    chosen["strict"] = chosen.get("strict") or item.config.getoption("lowtide_strict")
    seeds = item.config.getoption("lowtide_seeds") or chosen.get("seeds", DEFAULT_SEEDS)
    options = [f"--seeds={seeds}", f"--out={folder_of(item)}"]
    options += [f"--{flag}" for flag in _MARKER_FLAGS if chosen.get(flag)]
    for name, file in chosen.get("feeds", {}).items():
        path = os.path.relpath(item.path.parent / file, item.config.invocation_params.dir)
        options.append(f"--feed={name}={path}")
    if hasattr(item.config, "workerinput"):
        options.append("--jobs=1")  # xdist already keeps every core busy.
    return options


def _options_of_conftests(item: pytest.Item) -> dict[str, bool]:
    """pytest does not say who added an option, so each conftest.py adds its own again here."""
    parser = mock.MagicMock()
    parser.getgroup.return_value = parser
    for hook in item.ihook.pytest_addoption.get_hookimpls():
        if hook.plugin_name.endswith("conftest.py"):
            hook.function(*[parser] * len(hook.argnames))
    options: dict[str, Any] = {}
    for call in parser.addoption.call_args_list:
        has_value = call.kwargs.get("action", "store") in _ACTIONS_WITH_VALUES
        options.update(dict.fromkeys(call.args, has_value))
    return options


def _pytest_arguments(item: pytest.Item) -> Iterator[str]:
    """The hosted pytest reads `addopts` and PYTEST_ADDOPTS for itself."""
    known = {**_PASSED_ON, **_options_of_conftests(item)}
    words = list(map(str, item.config.invocation_params.args))
    while words:
        word = words.pop(0)
        name = word.partition("=")[0] if word.startswith("--") else word[:2]
        if name not in known:
            continue
        takes_next = known[name] and word == name and words and not words[0].startswith("--")
        option = [word, words.pop(0)] if takes_next else [word]
        if not option[-1].endswith(_OWN_PLUGINS):
            yield from option


def sweep_words(item: pytest.Item, may_fail: bool) -> list[str]:
    words = [_input_of(item), *_sweep_options(item)]
    if may_fail:
        words += ["--no-shrink", "--no-github"]
    passed_on = list(_pytest_arguments(item))
    return [*words, "--", *passed_on] if passed_on else words
