"""What a test may know of the run that it is in."""

from __future__ import annotations

from pathlib import Path

from lowtide.determinism import run_context
from lowtide.host.folder import RUN_DIR


class SimulatedRun:
    """The value of the pytest fixture `lowtide`."""

    @property
    def seed(self) -> int:
        """The seed of this run. Reading it before the first pipeline makes a sweep slower."""
        if run_context.on_early_draw:
            run_context.on_early_draw()
        run_context.seed_was_read = True
        return run_context.seed

    @property
    def run_dir(self) -> Path:
        """An empty folder for this run's output. Its name is the same in every run."""
        return Path(RUN_DIR)
