version: 1
description: A restriction that resumes from a checkpoint reads the same side window as before.
pipeline:
  - {name: Rates, kind: create, records: [{value: early, time: 0s}, {value: later, time: 10s}]}
  - {name: RateWindows, kind: window, type: fixed, size: 10s}
  - name: Items
    kind: create
    records: [{value: p, time: 1s}, {value: q, time: 7s}, {value: r, time: 12s}]
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Bounded, kind: expand, input: Windows, side: RateWindows, count: 2, checkpoint-every: 1}
  - {name: BoundedOut, kind: sink}
  - {name: Unbounded, kind: expand, input: Windows, bounded: false, side: RateWindows, count: 2, checkpoint-every: 1}
  - {name: UnboundedOut, kind: sink}
expect:
  state: done
  reference: true
  records:
    BoundedOut: &records
      ["p:0:early", "p:1:early", "q:0:early", "q:1:early", "r:0:later", "r:1:later"]
    UnboundedOut: *records
