// The place where a defect, or anything else, can watch and bend what a node does.
#pragma once

#include <functional>

#include "lowtide/engine/events/events.h"
#include "lowtide/engine/seam/runtime.h"

namespace lowtide::scenarios {

/// Stands between a node and the simulator: gets the node's true runtime, event sink and main
/// function, and calls the last with whatever it likes.
using NodeWrapper = std::function<void(Runtime&, EventSink&,
                                       const std::function<void(Runtime&, EventSink&)>& main)>;

}  // namespace lowtide::scenarios
