version: 1
description: A long restriction is checkpointed many times, and no offset is lost or repeated.
pipeline:
  - {name: One, kind: create, records: [block]}
  - {name: Bounded, kind: expand, count: 300, checkpoint-every: 40}
  - {name: Unbounded, kind: expand, input: One, count: 300, bounded: false, checkpoint-every: 40, resume-after: 1s}
  - {name: Offsets, kind: sink, input: [Bounded, Unbounded]}
  - {name: Count, kind: combine, input: [Bounded, Unbounded], op: count}
  - {name: Out, kind: sink}
expect:
  state: done
  reference: true
  records:
    Out: [600]
