"""GitHub's job summary, which gets the sweeps of failing tests and not those of all the others."""

from __future__ import annotations

import tempfile
from contextlib import suppress
from pathlib import Path

_VARIABLE = "GITHUB_STEP_SUMMARY"
#: GitHub drops a longer summary whole.
_MOST_BYTES = 1 << 20


class JobSummary:
    def __init__(self, environment: dict[str, str]) -> None:
        """Points the sweeps that get this environment at a draft."""
        self._path = environment.get(_VARIABLE)
        self._draft = tempfile.NamedTemporaryFile(buffering=0)  # noqa: SIM115
        if self._path:
            environment[_VARIABLE] = self._draft.name

    def end_sweep(self, failed: bool) -> None:
        self._draft.seek(0)
        text = self._draft.read()
        self._draft.truncate(0)
        if failed and self._path:
            with suppress(OSError), Path(self._path).open("ab") as summary:
                summary.write(text if summary.tell() + len(text) <= _MOST_BYTES else b"")

    def close(self) -> None:
        self._draft.close()
