// What it takes to know the sweep reports of engine revision 1.
#pragma once

#include "lowtide/replay/run_spec.h"

namespace lowtide::replay {

/// The bytes that `encode` gave in that revision.
Bytes encode_as_revision_1(const RunSpec& spec);

}  // namespace lowtide::replay
