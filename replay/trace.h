// The stream that a run produces: the same whether it comes live or from a recording.
#pragma once

#include <functional>

#include "lowtide/engine/events/events.h"
#include "lowtide/replay/outcome.h"
#include "lowtide/replay/run_spec.h"

namespace lowtide::replay {

struct Stamp {
  sim::Step step = 0;
  Micros elapsed_us = 0;
  NodeId node = kNoNode;
};

/// Something that a real run learned from outside, kept so that replay can answer the same.
struct Observation {
  std::uint8_t kind = 0;
  std::int64_t value = 0;
  Bytes data{};
};

class TraceSink {
 public:
  virtual ~TraceSink() = default;
  virtual void begin(const RunSpec& /*spec*/) {}
  virtual void event(const Stamp& /*stamp*/, const Event& /*event*/) {}
  virtual void decision(const Stamp& /*stamp*/, const sim::Decision& /*decision*/) {}
  virtual void observation(const Stamp& /*stamp*/, const Observation& /*observation*/) {}
  /// Not called for a run that was killed.
  virtual void end(const Outcome& /*outcome*/) {}
};

/// Makes one whole run, from `begin` to `end`. The sink may be null.
using Runner = std::function<Outcome(const RunSpec&, TraceSink*)>;

}  // namespace lowtide::replay
