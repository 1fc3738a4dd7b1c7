version: 1
description: >-
  A healthy endless stream is read as a side input in the global window, which never closes.
pipeline:
  - {name: Rates, kind: sequence, every: 1s}
  - {name: Invoices, kind: create, records: [a, b]}
  - {name: Price, kind: side-join, side: Rates}
  - {name: Out, kind: sink}
cluster: {workers: 2}
until: [Out]
expect:
  verdict: hang
  blame: {transform: Rates, cause: side-input-never-ready}
