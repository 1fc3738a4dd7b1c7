version: 1
description: A record in two windows is expanded in each, and every output keeps its timestamp.
pipeline:
  - {name: Words, kind: create, records: [{value: a, time: 1s}, {value: an, time: 6s}]}
  - {name: Windows, kind: window, type: sliding, size: 10s, period: 5s}
  - {name: Bounded, kind: expand, input: Windows, checkpoint-every: 1}
  - {name: BoundedOut, kind: sink}
  - {name: Unbounded, kind: expand, input: Windows, bounded: false, checkpoint-every: 1}
  - {name: UnboundedOut, kind: sink}
expect:
  state: done
  reference: true
  records:
    BoundedOut: &records
      - {value: "a:0", time: 1s}
      - {value: "a:0", time: 1s}
      - {value: "an:0", time: 6s}
      - {value: "an:0", time: 6s}
      - {value: "an:1", time: 6s}
      - {value: "an:1", time: 6s}
    UnboundedOut: *records
