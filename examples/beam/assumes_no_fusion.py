"""Redacts a record in place. Where both branches are fused, the other one sees the change."""

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from common import FIXED, pipeline


def redact(patient):
    patient = dict(patient) if FIXED else patient
    patient["name"] = "***"
    return patient


with pipeline() as p:
    patients = p | beam.Create([{"name": "Ines"}, {"name": "Olu"}])
    _ = patients | "Redact" >> beam.Map(redact)
    names = patients | "TakeName" >> beam.Map(lambda patient: patient["name"])
    assert_that(names, equal_to(["Ines", "Olu"]))
