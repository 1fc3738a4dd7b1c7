"""What a program takes from its surroundings without asking: the time, chance, and waiting.

While `switch(True)` is in force, the interpreter's own clocks, random generators and locks answer
for whichever actor is running: a bundle, or the program that drives the pipeline.
"""

from lowtide import _native
from lowtide.determinism import chance, clocks, hashes, locks, observations
from lowtide.determinism.actors import (
    FOREVER_US,
    Actor,
    RunContext,
    enter,
    failed,
    leave,
    run_context,
)

__all__ = ["FOREVER_US", "Actor", "RunContext", "enter", "failed", "leave", "run_context", "switch"]

clocks.patch()
chance.patch()
locks.patch()
hashes.patch()
observations.patch()


def switch(on: bool) -> None:
    _native.switch_patches(on)
    chance.switch(on)
