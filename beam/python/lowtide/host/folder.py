"""Gives each run a fresh folder that has the same name in every run.

Paths end up in pickled transforms, which forked runs share, and in records, which the digest
covers. So the program sees a path through a file descriptor, and each run points that descriptor
at a folder of its own.
"""

from __future__ import annotations

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from typing import Any

DESCRIPTOR = 200
ROOT = f"/proc/self/fd/{DESCRIPTOR}"
RUN_DIR = f"{ROOT}/run"
TEMP_DIR = f"{ROOT}/tmp"


def _point_at(path: str) -> None:
    opened = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    if opened != DESCRIPTOR:
        os.dup2(opened, DESCRIPTOR)
        os.close(opened)


class RunFolder:
    def __init__(self, parent: str, template: RunFolder | None = None) -> None:
        self.path = os.path.join(parent, str(os.getpid()))
        if os.path.lexists(self.path):  # Left by a crashed run of the same number.
            remove(self.path)
        if template:
            shutil.copytree(template.path, self.path, symlinks=True)
        else:
            os.makedirs(os.path.join(self.path, "run"))
            os.mkdir(os.path.join(self.path, "tmp"))
        _point_at(self.path)


def holds_files(path: str) -> bool:
    return any(files for _, _, files in os.walk(path))


def remove(path: str) -> None:
    """Also the folders in it that the program has made read-only."""
    with suppress(OSError):  # Most runs leave nothing, and this is far quicker.
        for empty in (f"{path}/run", f"{path}/tmp", path):
            os.rmdir(empty)
        return
    for parent, names, _ in os.walk(path):
        for inner in (os.path.join(parent, name) for name in names):
            if not os.path.islink(inner):
                with suppress(OSError):
                    os.chmod(inner, 0o700)
    shutil.rmtree(path, ignore_errors=True)


def adapt_standard_library() -> None:
    """Puts temporary files in the run's folder, and keeps its name valid wherever it is passed."""
    tempfile.tempdir = TEMP_DIR
    vars(tempfile)["_name_sequence"] = map("{:08d}".format, itertools.count())

    resolve, start = os.path.realpath, subprocess.Popen.__init__

    def realpath(path: Any, **options: Any) -> Any:
        return os.path.normpath(path) if holds(path) else resolve(path, **options)

    def start_with_folder(process: Any, *arguments: Any, **options: Any) -> None:
        if options.get("close_fds", True):
            options["pass_fds"] = (*options.get("pass_fds", ()), DESCRIPTOR)
        start(process, *arguments, **options)

    os.path.realpath = realpath  # type: ignore[assignment]
    subprocess.Popen.__init__ = start_with_folder  # type: ignore[assignment]


def holds(path: Any) -> bool:
    return f"{os.path.normpath(os.fsdecode(path))}/".startswith(f"{ROOT}/")
