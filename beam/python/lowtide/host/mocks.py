"""Keeps a test's mocks of the standard library, such as `open`, from the host's own work."""

from __future__ import annotations

import builtins
import os
import shutil
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_MODULES = (builtins, os, os.path, shutil, signal, socket, threading)


class Originals:
    """Make it before the program starts."""

    def __init__(self) -> None:
        self._functions = [
            (vars(module), name, value)
            for module in _MODULES
            for name, value in vars(module).items()
            if callable(value)
        ]

    @contextmanager
    def restored(self) -> Iterator[None]:
        mocks = []
        for names, name, original in self._functions:
            if names.get(name, original) is not original:
                mocks.append((names, name, names[name]))
                names[name] = original
        try:
            yield
        finally:
            for names, name, mock in mocks:
                names[name] = mock
