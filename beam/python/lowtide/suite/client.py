"""pytest's end of the sweep server."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# By name, as a fixture that is still set up may have replaced them in their modules.
from socket import socket, socketpair
from subprocess import DEVNULL, Popen

from lowtide.suite import endings
from lowtide.suite.job_summary import JobSummary


@dataclass(frozen=True)
class Swept:
    code: int
    output: str
    endings: list[endings.Ending]


class SweepClient:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._environment = dict(os.environ)  # Before any fixture changes it.
        self._summary = JobSummary(self._environment)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._server: tuple[Popen[bytes], socket] | None = self._start()

    def sweep(self, words: list[str]) -> Swept:
        _, channel = self._server = self._server or self._start()
        try:
            channel.sendall(json.dumps(["sweep", *words]).encode() + b"\n")
            with channel.makefile("rb") as answers:
                answer = json.loads(answers.readline())
        except (ConnectionError, json.JSONDecodeError):
            self._stop()
            self._log.seek(0)
            log = self._log.read().decode(errors="backslashreplace")
            raise RuntimeError(f"Lowtide's sweep server has ended:\n{log}") from None
        except BaseException:  # Ctrl-C, or a time limit on the test.
            self._stop()
            raise
        self._summary.end_sweep(failed=answer["code"] != 0)
        return Swept(answer["code"], answer["output"], endings.parse(answer["endings"]))

    def close(self) -> None:
        self._stop()
        self._log.close()
        self._summary.close()

    def _start(self) -> tuple[Popen[bytes], socket]:
        ours, theirs = socketpair()
        ours.settimeout(None)
        theirs.settimeout(None)
        with theirs:
            process = Popen(
                [sys.executable, "-m", "lowtide.suite.server", str(theirs.fileno())],
                cwd=self._directory,
                env=self._environment,
                stdin=DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
            )
        return process, ours

    def _stop(self) -> None:
        if self._server:
            (process, channel), self._server = self._server, None
            channel.close()
            process.kill()
            process.wait()
