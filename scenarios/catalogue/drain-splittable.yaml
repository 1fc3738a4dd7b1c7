version: 1
description: A drain truncates the unbounded restrictions of a splittable step and finishes the others.
pipeline:
  - {name: Shops, kind: create, records: [north, south]}
  - {name: Follow, kind: expand, count: 1000, bounded: false, checkpoint-every: 1, resume-after: 1s}
  - {name: Lines, kind: expand, count: 2, checkpoint-every: 1, resume-after: 1s}
  - {name: Out, kind: sink}
cluster: {workers: 2}
drain: 2.5s
expect: {state: drained, reference: true}
