// The way from an unfinished collection upstream to what holds it.
#pragma once

#include "lowtide/replay/blame/findings.h"

namespace lowtide::replay {

struct Link {
  StageId stage = 0;
  bool side_input = false;  ///< Whether the stage before it in the trail reads it as a side input.
};

struct Trail {
  std::vector<Link> links{};    ///< The unfinished collection first. Empty if there is none.
  const Work* owner = nullptr;  ///< In the last stage; null if no work there owns the hold.
};

/// Follows the lowest hold. It needs no fault: a healthy job is always held by something.
Trail lowest_hold_trail(const RunState& state);
/// Ends at a finding's place.
Trail trail_to(const RunState& state, const Finding& finding);

}  // namespace lowtide::replay
