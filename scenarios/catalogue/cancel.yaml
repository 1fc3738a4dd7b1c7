version: 1
description: A cancel ends the job at once. The open window never fires.
pipeline:
  - {name: Clicks, kind: sequence, every: 1s}
  - {name: Count, kind: combine, op: count}
  - {name: Out, kind: sink}
cancel: 5s
expect: {state: cancelled}
