version: 1
description: Each record is expanded into its offsets, whether or not the step claims to be bounded.
pipeline:
  - {name: Words, kind: create, records: [a, an, ant, ""]}
  - {name: Bounded, kind: expand, input: Words, checkpoint-every: 2}
  - {name: BoundedOut, kind: sink}
  - {name: Unbounded, kind: expand, input: Words, bounded: false, checkpoint-every: 2}
  - {name: UnboundedOut, kind: sink}
expect:
  state: done
  reference: true
  records:
    BoundedOut: &records ["a:0", "an:0", "an:1", "ant:0", "ant:1", "ant:2"]
    UnboundedOut: *records
