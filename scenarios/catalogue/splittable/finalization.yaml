version: 1
description: A restriction goes on only once one of its bundles has been finalized.
pipeline:
  - {name: Message, kind: create, records: [m]}
  - {name: Bounded, kind: expand, input: Message, await-finalization: true}
  - {name: BoundedOut, kind: sink}
  - {name: Unbounded, kind: expand, input: Message, bounded: false, await-finalization: true}
  - {name: UnboundedOut, kind: sink}
expect:
  state: done
  reference: true
  records:
    BoundedOut: &records ["m:0"]
    UnboundedOut: *records
