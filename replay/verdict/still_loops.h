// Recognises a loop of timers from its state, long before its rounds alone would convict it.
//
// Once a stage's input has ended, what a timer's callback does depends on its key's state, on the
// memory that its code can reach, and on what it reads of the clock and the outside. If a round
// reads none of those two, changes neither state nor memory, and sets the key's only timer again,
// then so will every later round. Only a host can see memory: see event::Activity::kKeptMemory.
#pragma once

#include "lowtide/replay/state/topology.h"

namespace lowtide::replay {

class StillLoops {
 public:
  /// Call it once `state` has the event.
  void add(const RunState& state, const StageSet& needed, const Event& event);
  bool recognised() const { return looping_.has_value(); }
  /// A timer of a loop that has been recognised, or null.
  const Work* culprit(const RunState& state) const;

 private:
  bool is_still(StageId stage) const;
  bool only_loops_are_left(const RunState& state) const;

  /// Those whose memory has been seen to stay, and how many bundles each has committed since.
  std::map<StageId, std::uint64_t> stages_;
  std::optional<StageId> looping_;
};

}  // namespace lowtide::replay
