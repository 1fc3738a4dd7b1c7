version: 1
description: >
  A bounded source reads all of its records and never says that it has finished. Every record is
  processed, yet its watermark stays short of +inf, so the total never comes out and the job never
  ends.
pipeline:
  - {name: Read, kind: sequence, count: 10, finishes: false}
  - {name: Double, kind: map, op: multiply, by: 2}
  - {name: Total, kind: combine, op: sum}
  - {name: Write, kind: sink}
expect:
  verdict: hang
  blame: {transform: Read, cause: stalled-source-watermark}
