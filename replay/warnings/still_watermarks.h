// Finds the sources whose watermark only a drain would move.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

/// Call it as a drain begins. One warning for each source that has kept running for long without
/// moving its watermark, while windows downstream waited for it.
std::vector<Blame> still_watermarks(const RunState& state);

}  // namespace lowtide::replay
