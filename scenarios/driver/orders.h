// The drain and the cancel that a run's spec asks for, until its current job has had them.
#pragma once

#include "lowtide/engine/cluster/job.h"
#include "lowtide/replay/trace.h"

namespace lowtide::scenarios {

struct PendingOrder {
  const char* name;
  sim::Moment at;
  Command (*make)();

  bool timed() const { return at.unit == sim::Moment::Unit::kTime; }
  bool due(const replay::Stamp& now) const {
    return at.value <= (timed() ? now.elapsed_us : static_cast<std::int64_t>(now.step));
  }
  /// Lowers the limit, so that a run stops when the order is due.
  void bound(replay::Budget& limit) const {
    if (timed()) {
      limit.time_us = std::min(limit.time_us, at.value);
    } else {
      limit.steps = std::min(limit.steps, static_cast<sim::Step>(at.value));
    }
  }
};

}  // namespace lowtide::scenarios
