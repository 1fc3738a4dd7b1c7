"""What a test may know of the run that it is in."""

from __future__ import annotations

from pathlib import Path

from lowtide.ambient import scene
from lowtide.host.folder import RUN_DIR


class SimulatedRun:
    """The value of the pytest fixture `lowtide`."""

    @property
    def seed(self) -> int:
        """The seed of this run. Reading it before the first pipeline makes a sweep slower."""
        if scene.on_early_draw:
            scene.on_early_draw()
        return scene.seed

    @property
    def run_dir(self) -> Path:
        """An empty folder for this run's output. Its name is the same in every run."""
        return Path(RUN_DIR)
