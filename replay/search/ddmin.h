// Delta debugging (Zeller and Hildebrandt's ddmin, by complements alone).
#pragma once

#include <algorithm>
#include <cstddef>

namespace lowtide::replay {

/// Offers ever smaller ranges of a list for removal, down to single items. `remove(begin, end)`
/// tries without the range and says whether it kept that; `size()` may fall by more than the range.
/// Later ranges go first: taking them away leaves the run before them as it was.
template <typename Size, typename Remove>
void ddmin(Size size, Remove remove) {
  for (std::size_t width = size(); width > 0; width = width == 1 ? 0 : (width + 1) / 2) {
    for (std::size_t end = size(); end > 0;) {
      const std::size_t begin = end - std::min(width, end);
      end = remove(begin, end) ? std::min(begin, size()) : begin;
    }
    width = std::min(width, size());
  }
}

}  // namespace lowtide::replay
