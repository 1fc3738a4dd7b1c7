"""What a program takes from its surroundings without asking: the time, chance, and waiting.

While `switch(True)` is in force, the interpreter's own clocks, random generators and locks answer
for whichever actor is running: a bundle, or the program that drives the pipeline.
"""

from lowtide import _native
from lowtide.ambient import chance, clocks, locks
from lowtide.ambient.actors import FOREVER_US, Actor, Scene, enter, failed, leave, scene

__all__ = ["FOREVER_US", "Actor", "Scene", "enter", "failed", "leave", "scene", "switch"]

clocks.divert()
chance.divert()
locks.divert()


def switch(on: bool) -> None:
    _native.switch_diversions(on)
    chance.switch(on)
