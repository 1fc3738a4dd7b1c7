version: 1
description: Each window of a splittable step reads the side window that covers it.
pipeline:
  - {name: Rates, kind: create, records: [{value: early, time: 0s}, {value: later, time: 10s}]}
  - {name: RateWindows, kind: window, type: fixed, size: 10s}
  - name: Items
    kind: create
    records: [{value: p, time: 1s}, {value: q, time: 7s}, {value: r, time: 12s}]
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Bounded, kind: expand, input: Windows, side: RateWindows}
  - {name: BoundedOut, kind: sink}
  - {name: Unbounded, kind: expand, input: Windows, bounded: false, side: RateWindows}
  - {name: UnboundedOut, kind: sink}
expect:
  state: done
  reference: true
  records:
    BoundedOut: &records ["p:0:early", "q:0:early", "r:0:later"]
    UnboundedOut: *records
