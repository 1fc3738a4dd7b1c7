"""A deterministic simulator for stream pipelines.

The public names are `LowtideRunner`, a Beam runner, and `SimulatedRun`, the type of the pytest
fixture. Importing the package imports neither Beam nor pytest.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lowtide.host.simulated_run import SimulatedRun
    from lowtide.pipeline_runner import LowtideRunner

__all__ = ["LowtideRunner", "SimulatedRun"]

_MODULES = {"LowtideRunner": "pipeline_runner", "SimulatedRun": "host.simulated_run"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'lowtide' has no attribute {name!r}")
    return getattr(import_module(f"lowtide.{_MODULES[name]}"), name)
