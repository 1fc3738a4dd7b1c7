// Which stages wait for which.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

/// One flag for each stage.
using StageSet = std::vector<bool>;

/// The stage and all that read from it, directly or not, also as a side input.
StageSet downstream_of(const RunState& state, StageId stage);
/// The stages that the job's end depends on: all, or those that `until` names and all they read.
StageSet needed_stages(const RunState& state);

/// The wait of some place of `stage` for a side input that is in `among`, if there is one.
const event::PlaceWaiting* side_wait(const RunState& state, StageId stage, const StageSet& among);
/// An assertion, or a stage named by `until`, that cannot complete before `source` has ended.
std::optional<StageId> waiter_for(const RunState& state, StageId source);

}  // namespace lowtide::replay
