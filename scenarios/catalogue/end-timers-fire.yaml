version: 1
description: >
  A processing-time timer is still set when its input ends.
  This policy fires each at once, so all three beats come without the wait.
pipeline:
  - {name: Start, kind: create, records: [go]}
  - {name: Heartbeat, kind: ticker, domain: processing, period: 1h, rounds: 3}
  - {name: Out, kind: sink}
end-timers: fire
expect:
  state: done
  records:
    Out: [1, 2, 3]
