// Every hold has a live owner.
//
// Reports lag behind the work that they tell of, so this holds only of a job that has settled. It
// is checked when a job hangs, which is what a hold without an owner comes to.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

struct OrphanedHold {
  Place place{};
  event::Edge edge = event::Edge::kInput;
  Timestamp hold = kMinusInfinity;
};

/// The holds that the coordinator has believed in since `settled`, that keep a watermark where it
/// is, and that no open work explains.
std::vector<OrphanedHold> orphaned_holds(const RunState& state, sim::Step settled);

}  // namespace lowtide::replay
