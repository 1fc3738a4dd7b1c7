// Adds up the texts of elements, and tells from two sums how their elements differ.
#pragma once

#include "lowtide/replay/compare/results.h"

namespace lowtide::replay {

/// `text` is as in event::Sighting.
void add_element(ElementSums& sums, std::string_view text, Timestamp timestamp);
std::uint64_t hash_element(std::string_view text, const Window& window);

enum class Likeness : std::uint8_t {
  kSame,
  kOtherTimestamps,
  kRounded,    ///< Their fractions differ by no more than rounding does.
  kReordered,  ///< They have the same words, in another order.
  kRegrouped,  ///< The same items are in other lists.
  kDifferent,
};

Likeness likeness(const ElementSums& a, const ElementSums& b);

}  // namespace lowtide::replay
