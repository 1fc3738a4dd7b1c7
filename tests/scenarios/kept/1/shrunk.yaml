version: 1
description: A bundle that fails never lets go of its hold. It takes a fault.
pipeline: [{name: Clicks, kind: sequence, count: 1, every: 1s, partitions: 2}]
cluster: {workers: 1}
faults: {script: [{kind: bundle-failure-before, node: worker-1, occurrence: 0}]}
schedule: {seed: 9, policy: fifo}
defect: leaked-hold
expect: {verdict: hang, blame: {cause: leaked-hold}, reference: true}
