"""Runs the seeds of `lowtide sweep --dask` on a cluster, and relays their results in order.

The sweep starts this module and counts what it relays, exactly as it counts local runs. Each task
is a `lowtide sweep-part` process, so a run that crashes takes no Dask worker with it, and Dask runs
again the tasks of a worker that dies.
"""

import os
import struct
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_CONNECT_TIMEOUT_S = 10
# Long enough to repay starting Python and Beam; short enough that a lost task costs little.
_TASK_S = 10.0
_FIRST_TASK_SEEDS = 4
_MOST_TASK_SEEDS = 20_000


def run_part(folder: str, words: list[str], seeds: range) -> tuple[bytes, float]:
    """Runs on a worker. Returns the framed results, and the seconds that they took."""
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="lowtide-") as scratch:
        out = Path(scratch, "trials")
        command = [sys.executable, "-m", "lowtide", "sweep-part", f"--out={out}"]
        command += [f"--first={seeds.start}", f"--stride={seeds.step}", f"--count={len(seeds)}"]
        done = subprocess.run(
            command + words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        if done.returncode != 0:
            raise RuntimeError(done.stderr.decode(errors="replace").strip())
        return out.read_bytes(), time.monotonic() - start


def _results(client: Any, words: list[str], seeds: range) -> Iterator[bytes]:
    from lowtide import dask_relay  # By this name, unlike __main__, workers can import it.

    running: deque[tuple[Any, int]] = deque()
    size = _FIRST_TASK_SEEDS
    while seeds or running:
        most_running = 2 * max(1, sum(client.nthreads().values()))
        while seeds and len(running) < most_running:
            count = min(size, max(_FIRST_TASK_SEEDS, len(seeds) // most_running))
            part, seeds = seeds[:count], seeds[count:]
            task = client.submit(dask_relay.run_part, os.getcwd(), words, part, pure=False)
            running.append((task, len(part)))
        task, count = running.popleft()
        results, seconds = task.result()
        size = max(1, min(int(count * _TASK_S / seconds), 8 * count, _MOST_TASK_SEEDS))
        yield results


def _relay(address: str, words: list[str], seeds: range) -> None:
    try:
        from distributed import Client
    except ImportError:
        raise RuntimeError("Dask is not installed. Run: pip install distributed") from None
    with Client(address, timeout=_CONNECT_TIMEOUT_S) as client:
        for results in _results(client, words, seeds):
            sys.stdout.buffer.write(results)
            sys.stdout.buffer.flush()


def main() -> None:
    address, *numbers = sys.argv[1:5]
    first, stride, count = map(int, numbers)
    try:
        _relay(address, sys.argv[5:], range(first, first + stride * count, stride))
    except Exception as error:
        message = f"!{error}".encode(errors="replace")
        sys.stdout.buffer.write(struct.pack("<Q", len(message)) + message)


if __name__ == "__main__":
    main()
