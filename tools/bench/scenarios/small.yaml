version: 1
description: Four workers, five stages and a hundred records.
pipeline:
  - {name: Read, kind: sequence, count: 100, keys: 10}
  - {name: Double, kind: map, op: multiply, by: 2}
  - {name: Windows, kind: window, type: fixed, size: 1m}
  - {name: Buffer, kind: buffer, size: 5}
  - {name: Out, kind: sink}
cluster: {workers: 4}
