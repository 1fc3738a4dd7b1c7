"""The prompt of `replay --pdb`."""

from __future__ import annotations

import pdb
import sys
from types import FrameType

from lowtide import determinism


def debug(heading: str, frame: FrameType | None, error: BaseException | None) -> None:
    print(heading, file=sys.__stderr__)
    determinism.switch(False)
    debugger = pdb.Pdb(stdout=sys.__stdout__)
    debugger.reset()
    debugger.interaction(frame, error.__traceback__ if error else None)
    sys.settrace(None)
    determinism.switch(True)
