// The recordings of real runs, as the commands see them.
#pragma once

#include <memory>

#include "lowtide/scenarios/driver/frontend.h"

namespace lowtide::scenarios {

/// Makes a real run again, turn for turn, and carries on in the simulator from a Branch or from
/// where its recording stops short.
std::unique_ptr<Frontend> real_replay_frontend();

/// Takes a recording (.ltr) as an input: its pipeline, over what its sources gave, under any plan.
std::unique_ptr<Frontend> recorded_input_frontend();

}  // namespace lowtide::scenarios
