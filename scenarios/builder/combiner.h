// Combining values in any order and grouping, and the arithmetic of values as decimal text.
#pragma once

#include "lowtide/engine/model/processor.h"
#include "lowtide/engine/windowing/strategy.h"

namespace lowtide::scenarios {

struct Combiner {
  /// The result for one value alone.
  std::function<Bytes(std::string_view value)> lift;
  /// The result for two results' values together. It must be associative and commutative.
  std::function<Bytes(std::string_view, std::string_view)> merge;
  /// The result for no values.
  Bytes empty{};

  Bytes merge_all(const std::vector<std::string_view>& results) const;
};

Combiner sum();
Combiner count();
Combiner minimum();
Combiner maximum();

/// The stage before a combine's shuffle. It lifts each value and, where no trigger could tell,
/// merges those of one key and window, unless the engine chooses not to.
ProcessorFactory lifted(Combiner combiner, const WindowingStrategy& windowing);

/// Throws std::invalid_argument unless the text is a whole number of 64 bits.
std::int64_t to_number(std::string_view text);

constexpr std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

}  // namespace lowtide::scenarios
