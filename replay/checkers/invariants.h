// Checks one job's events against every invariant of the model.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

struct Violation {
  Stamp stamp{};
  Blame blame{};
};

class Invariants {
 public:
  Invariants();
  ~Invariants();

  /// Call it before `state` has the event.
  void check(const RunState& state, const Stamp& stamp, const Event& event);
  /// Whether one has been broken. What became of the work concerned may yet change the cause.
  bool broken() const;
  /// Adds the checks of the job's end, if it has ended. The earliest comes first.
  std::vector<Violation> violations(const RunState& state) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lowtide::replay
