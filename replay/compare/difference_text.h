// Shows how two collections differ, by a few of their elements.
#pragma once

#include <functional>

#include "lowtide/replay/compare/results.h"

namespace lowtide::replay {

/// One line for each element shown, each after a line break, from the windows that `counts`.
std::string difference_text(const Contents& plain, const Contents& varied,
                            const std::function<bool(const Window&)>& counts);

/// Whether `varied` has every sampled element of `plain`, and no other.
bool has_same_distinct_elements(const Contents& plain, const Contents& varied);

}  // namespace lowtide::replay
