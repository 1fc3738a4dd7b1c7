"""A streaming job whose timer always sets itself again, so that it can never be drained."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms import userstate
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.utils.timestamp import Timestamp


class Heartbeat(beam.DoFn):  # type: ignore[misc]
    """Repeats each pump's last pressure twice a minute."""

    PRESSURE = userstate.ReadModifyWriteStateSpec("pressure", beam.coders.VarIntCoder())
    BEAT = userstate.TimerSpec("beat", beam.TimeDomain.REAL_TIME)

    def process(
        self,
        sample: tuple[str, int],
        pressure: Any = beam.DoFn.StateParam(PRESSURE),
        beat: Any = beam.DoFn.TimerParam(BEAT),
    ) -> Iterable[int]:
        is_first = pressure.read() is None
        pressure.write(sample[1])
        if is_first:
            beat.set(Timestamp.now() + 30)
        return ()

    @userstate.on_timer(BEAT)  # type: ignore[untyped-decorator]
    def repeat(
        self,
        pressure: Any = beam.DoFn.StateParam(PRESSURE),
        beat: Any = beam.DoFn.TimerParam(BEAT),
    ) -> Iterator[int]:
        beat.set(Timestamp.now() + 30)
        yield pressure.read()


def sample(second: Any) -> tuple[str, int]:
    return f"pump-{int(second) % 2}", int(second) % 7


if __name__ == "__main__":
    with beam.Pipeline(options=PipelineOptions(streaming=True)) as pipeline:
        ticks = pipeline | PeriodicImpulse(start_timestamp=time.time(), fire_interval=5)
        _ = ticks | beam.Map(sample) | beam.ParDo(Heartbeat()) | beam.Map(str)
