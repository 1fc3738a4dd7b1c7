// The processor of a grouping stage. Its records arrive with their windows already assigned.
#pragma once

#include "lowtide/engine/model/processor.h"
#include "lowtide/engine/windowing/strategy.h"

namespace lowtide {

/// Emits one record for each pane on output 0. Its value is the pane's values, each written with
/// Encoder::bytes (see pane_values.h). Throws InputError for a malformed strategy.
ProcessorFactory group_by_key(WindowingStrategy strategy);

}  // namespace lowtide
