version: 1
description: >
  A bounded pipeline with a splittable step, a side input, state and sessions. It gives the same
  results, and ends, with --mode batch as with --mode streaming.
pipeline:
  - {name: Tariff, kind: create, records: [night]}
  - name: Visits
    kind: create
    records:
      - {key: ada, value: a, time: 1s}
      - {key: ada, value: bb, time: 4s}
      - {key: ada, value: c, time: 1m}
      - {key: bo, value: d, time: 2s}
  - {name: Pages, kind: expand, checkpoint-every: 1}
  - {name: Priced, kind: side-join, side: Tariff}
  - {name: Batched, kind: buffer, size: 3}
  - {name: Sessions, kind: window, type: sessions, gap: 10s}
  - {name: Views, kind: combine, op: count}
  - {name: Out, kind: sink}
expect:
  state: done
  reference: true
  records:
    Out: [{key: ada, value: 3}, {key: ada, value: 1}, {key: bo, value: 1}]
