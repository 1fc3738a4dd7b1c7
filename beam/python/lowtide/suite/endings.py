"""How a test ended in each run, which its verdict alone does not say: it may have been skipped."""

from __future__ import annotations

import json
from os import write  # A test may have replaced `os.write`.
from typing import Literal, NamedTuple

Kind = Literal["passed", "failed", "skipped", "xfailed"]

_descriptor: int | None = None


class Ending(NamedTuple):
    kind: Kind
    reason: str
    ran_pipeline: bool


def write_to(descriptor: int) -> None:
    """All the runs that are forked from this process will append to it."""
    global _descriptor
    _descriptor = descriptor


def record(ending: Ending) -> None:
    if _descriptor is not None:
        write(_descriptor, f"{json.dumps(ending)}\n".encode())


def parse(text: str) -> list[Ending]:
    return [Ending(*json.loads(line)) for line in text.splitlines()]
