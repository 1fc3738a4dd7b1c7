// Runs an input once without faults or a drain, to learn how long its job lives and when it is
// busy.
#pragma once

#include <functional>

#include "lowtide/tools/sweep/subject.h"

namespace lowtide::tools {

/// The run is made in a forked process, and abandoned once `go_on` returns false. Its result
/// depends on the subject alone.
DrainMoments survey(
    const Subject& subject, const std::function<bool()>& go_on = [] { return true; });

}  // namespace lowtide::tools
