version: 1
description: A drain stops an endless source. The open windows fire, with every record that was read.
pipeline:
  - {name: Clicks, kind: sequence, keys: 3, every: 1s, partitions: 2}
  - {name: Windows, kind: window, type: fixed, size: 4s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
drain: 9.5s
expect: {state: drained, reference: true}
