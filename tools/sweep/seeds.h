// The seeds of a sweep, or of one shard of it.
#pragma once

#include <cstdint>

namespace lowtide::tools {

inline constexpr std::uint64_t kMostShards = 100000;

/// first, first + stride, and so on.
struct Seeds {
  std::uint64_t first = 0;
  std::uint64_t stride = 1;
  std::uint64_t count = 0;

  std::uint64_t at(std::uint64_t index) const { return first + index * stride; }

  bool overlaps(const Seeds& other) const {
    const std::uint64_t start = other.first > first ? (other.first - first - 1) / stride + 1 : 0;
    // After `other.stride` seeds, their remainders repeat.
    for (std::uint64_t index = start; index < count && index - start < other.stride; ++index) {
      const std::uint64_t offset = at(index) - other.first;
      if (offset % other.stride == 0 && offset / other.stride < other.count) return true;
    }
    return false;
  }
};

}  // namespace lowtide::tools
