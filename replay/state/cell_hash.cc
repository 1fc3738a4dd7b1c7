#include "lowtide/replay/state/cell_hash.h"

#include <xxhash.h>

#include <array>

namespace lowtide::replay {

std::uint64_t cell_hash(Place place, std::string_view key, const Window& window,
                        std::string_view name) {
  const std::array<std::int64_t, 4> numbers = {place.stage, place.shard, window.start, window.last};
  std::uint64_t hash = XXH3_64bits(numbers.data(), sizeof numbers);
  for (const std::string_view text : {key, std::string_view(window.tag), name}) {
    hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
  }
  return hash;
}

}  // namespace lowtide::replay
