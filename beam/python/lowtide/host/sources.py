"""Finds the files that make up a program: itself, and what it imports from its own folder."""

from __future__ import annotations

import ast
import functools
import itertools
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from lowtide._native import InputError
from lowtide.host.modules import find_module, module_of, place_of_script

_YAML_ENDINGS = (".yaml", ".yml")
_INSTALLED = {"site-packages", "dist-packages"}


def is_yaml(path: str) -> bool:
    return path.lower().endswith(_YAML_ENDINGS) and not module_of(path)


def parse(path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _files_of_module(folder: Path, name: str) -> Iterator[Path]:
    for part in filter(None, name.split(".")):
        folder /= part
        yield from (folder / "__init__.py", Path(f"{folder}.py"))


def _imported_files(path: Path, roots: list[Path]) -> Iterator[Path]:
    for node in ast.walk(parse(path)):
        if isinstance(node, ast.Import):
            for root, alias in itertools.product(roots, node.names):
                yield from _files_of_module(root, alias.name)
        elif isinstance(node, ast.ImportFrom):
            above = Path(os.path.normpath(path.joinpath(*[".."] * node.level)))
            for root, alias in itertools.product([above] if node.level else roots, node.names):
                yield from _files_of_module(root, f"{node.module or ''}.{alias.name}")


def _named_files(path: Path) -> Iterator[Path]:
    """Beam's YAML names includes and functions by their files, and transforms by their modules."""
    try:
        text = path.read_text(errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    for word in re.findall(r"[\w./-]{1,200}", text):
        if word.endswith((".py", ".js", *_YAML_ENDINGS)):
            yield from (path.parent / word, Path(word))
        elif re.fullmatch(r"\w+(\.\w+)+", word):
            yield from _files_of_module(Path(), word)


def _from_here(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _used_files(source: Path, roots: list[Path]) -> list[Path]:
    if is_yaml(source.name):
        return list(_named_files(source))
    return list(_imported_files(source, roots)) if source.suffix == ".py" else []


def sources_of(path: str) -> list[str]:
    """`path` may be `-m MODULE`, or a test, as in `test_job.py::test_sum`. Raises InputError."""
    file, is_test, _ = path.partition("::")
    return _sources_of_tests(file) if is_test else _find_sources(path)


@functools.cache
def _sources_of_tests(file: str) -> list[str]:
    """A file of tests in an installed package stands alone: not all of Beam, for one of its own."""
    if _INSTALLED & set(Path(file).resolve().parts):
        parse(Path(file))
        return [file]
    return _find_sources(file)


def _find_sources(path: str) -> list[str]:
    within = None
    if module := module_of(path):
        main, root = map(_from_here, find_module(module))
        roots = [root]
        found = list(dict.fromkeys([main, *filter(Path.is_file, _files_of_module(root, module))]))
        if _INSTALLED & set(root.parts):  # Not all of Beam, for one of its examples.
            found, within = [main], main.parent if main.parent != root else main
    elif is_yaml(path):
        found, roots = [Path(path)], [Path()]
    else:
        main = Path(path)
        root, _ = place_of_script(main, parse(main))
        found, roots = [main], [main.parent]
        if _INSTALLED & set(root.parts):
            within = main.parent
        if root != main.resolve().parent:
            roots.append(_from_here(root))
    seen = set(found)
    for source in found:
        try:
            used = _used_files(source, roots)
        except InputError:
            if source is found[0]:
                raise
            continue  # The program may never import it.
        found.extend(
            file
            for file in dict.fromkeys(used)
            if file not in seen
            and (within is None or file.is_relative_to(within))
            and os.path.isfile(file)
        )
        seen.update(used)
    return [str(source) for source in found]
