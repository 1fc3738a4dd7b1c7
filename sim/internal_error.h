// What World::run throws for a failed LOWTIDE_CHECK.
#pragma once

#include <stdexcept>

namespace lowtide::sim {

/// The message names the check, the seed and the step.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

}  // namespace lowtide::sim
