"""Finds the files that make up a program: itself, and what it imports from its own folder."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from pathlib import Path

from lowtide._native import InputError


def _parse(path: Path) -> ast.Module:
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


def _imported_files(path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(_parse(path)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _files_of_module(root, alias.name)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(path.parents):
            folder = path.parents[node.level - 1] if node.level else root
            for alias in node.names:
                yield from _files_of_module(folder, f"{node.module or ''}.{alias.name}")


def sources_of(path: str) -> list[str]:
    """`path` may name a test, as in `test_job.py::test_totals`. Raises InputError."""
    main = Path(path.partition("::")[0])
    found = [main]
    for source in found:
        try:
            imported = list(_imported_files(source, main.parent))
        except InputError:
            if source is main:
                raise
            continue  # The program may never import it.
        found.extend(
            file for file in dict.fromkeys(imported) if file not in found and file.is_file()
        )
    return [str(source) for source in found]
