"""Runs a program as `python program.py` would, or one test as pytest would."""

from __future__ import annotations

import os
import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from lowtide.host.folder import RUN_DIR


@dataclass(frozen=True)
class Program:
    directory: str
    path: str
    arguments: list[str]

    @property
    def name(self) -> str:
        file, separator, test = self.path.partition("::")
        return os.path.basename(file) + separator + test

    def execute(self, conclude: Callable[[BaseException | None], NoReturn]) -> NoReturn:
        """Calls `conclude` with whatever ended the program."""
        os.chdir(self.directory)
        arguments = [word.replace("{run_dir}", RUN_DIR) for word in self.arguments]
        try:
            if "::" in self.path:
                from lowtide.host.hosted_test import run_test

                run_test(self.path, arguments, conclude)
            else:
                self._execute_script(arguments)
        except BaseException as error:
            conclude(error)
        conclude(None)

    def _execute_script(self, arguments: list[str]) -> None:
        # Not runpy: it takes `__main__` away again, while a job may still be running.
        file = os.path.abspath(self.path)
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = file
        sys.argv = [self.path, *arguments]
        sys.path.insert(0, os.path.dirname(os.path.realpath(file)))
        with open(file, "rb") as source:
            code = compile(source.read(), file, "exec", dont_inherit=True)
        exec(code, vars(main))
