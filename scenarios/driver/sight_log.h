// What a run reaches, for a guided sweep.
//
// A rare failure needs several mishaps to coincide while there is work to lose. So a sight is a
// mark in the engine or in the user's code, with the job's state and the kinds of work that its
// node had. How far each stage has come, and what holds it there, are sights too.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "lowtide/replay/state/run_state.h"

namespace lowtide::scenarios {

class SightLog {
 public:
  /// Call it once `state` has the event.
  void event(const replay::RunState& state, const replay::Stamp& now, const Event& event);
  void mark(const replay::RunState& state, const replay::Stamp& now, std::string_view name);

  const std::vector<replay::Sight>& sights() const { return sights_; }

 private:
  void see(std::uint64_t hash, sim::Step step);

  /// When each node last came to each mark.
  absl::flat_hash_map<std::pair<std::uint64_t, NodeId>, sim::Step> last_steps_;
  absl::flat_hash_set<std::uint64_t> seen_;
  std::vector<replay::Sight> sights_;
};

}  // namespace lowtide::scenarios
