"""For `--lowtide-all`: stops a test as it starts its first pipeline. Other tests notice nothing."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from shutil import rmtree
from typing import Any

import pytest

from lowtide._imports import when_imported


class RunsPipeline(pytest.skip.Exception):  # type: ignore[name-defined]
    """A skip passes through `except Exception`, opens no debugger, and lets `tearDown` run."""


class Probe:
    def __init__(self) -> None:
        #: Whether the code that it watched last has started a pipeline.
        self.fired = False
        self._watching = False
        when_imported("apache_beam.pipeline", self._intercept)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Swallows whatever a test raises once it has been stopped."""
        self.fired, self._watching = False, True
        try:
            yield
        except RunsPipeline:  # Perhaps that of an earlier test, which a shared fixture has kept.
            self.fired = True
        except (KeyboardInterrupt, pytest.exit.Exception):
            raise
        except BaseException:
            if not self.fired:
                raise
        finally:
            self._watching = False

    def _intercept(self, module: Any) -> None:
        run = module.Pipeline.run

        @functools.wraps(run)
        def stop_or_run(pipeline: Any, *arguments: Any, **options: Any) -> Any:
            if not self._watching:
                return run(pipeline, *arguments, **options)
            self.fired = True
            rmtree(pipeline.local_tempdir, ignore_errors=True)  # As `run` would have.
            raise RunsPipeline("it runs a pipeline, so Lowtide sweeps it")

        module.Pipeline.run = stop_or_run
