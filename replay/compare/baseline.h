// The plain run, to which the other runs of an input are held.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::replay {

/// For RunSpec::baseline: the results of the same input and orders, with nothing drawn and every
/// task in its turn. If that run is wrong and one on a single worker is not, they are that one's.
Bytes take_baseline(RunSpec spec, const Runner& runner);

}  // namespace lowtide::replay
