version: 1
description: A splittable step waits for its side input.
pipeline:
  - {name: Rate, kind: create, records: [7]}
  - {name: Slowly, kind: call, takes: 1s}
  - {name: Items, kind: create, records: [x, yz]}
  - {name: Bounded, kind: expand, input: Items, side: Slowly}
  - {name: BoundedOut, kind: sink}
  - {name: Unbounded, kind: expand, input: Items, bounded: false, side: Slowly}
  - {name: UnboundedOut, kind: sink}
expect:
  state: done
  reference: true
  records:
    BoundedOut: &records ["x:0:7", "yz:0:7", "yz:1:7"]
    UnboundedOut: *records
