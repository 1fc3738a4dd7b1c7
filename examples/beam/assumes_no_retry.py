"""Charges each order under a key made on the spot, so a bundle that is retried charges again."""

import tempfile
import uuid
from pathlib import Path

import apache_beam as beam
from common import FIXED, pipeline

LEDGER = Path(tempfile.mkdtemp())


def charge(order):
    idempotency_key = order if FIXED else uuid.uuid4().hex
    (LEDGER / idempotency_key).write_text(order)


with pipeline() as p:
    _ = p | beam.Create(["order-1", "order-2", "order-3"]) | "Charge" >> beam.Map(charge)

charged = sorted(entry.read_text() for entry in LEDGER.iterdir())
assert charged == ["order-1", "order-2", "order-3"], charged
