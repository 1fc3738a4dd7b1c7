// When a restriction is checkpointed or split: one policy for native sources and splittable DoFns.
#pragma once

#include <array>

#include "lowtide/engine/model/processor.h"

namespace lowtide {

inline constexpr std::int64_t kNeverCheckpoint = std::numeric_limits<std::int64_t>::max();
/// A dynamic split keeps one, two or three of this many parts.
inline constexpr std::uint32_t kSplitParts = 4;

/// When a bundle must leave the rest of its restriction to a later one.
struct CheckpointRule {
  std::int64_t most_claims = kNeverCheckpoint;
  bool began_in_drain = false;
  Micros most_sleep_us = kForever;

  bool drain_began(const Bundle& bundle) const { return bundle.draining() != began_in_drain; }
  bool due(const Bundle& bundle, std::int64_t claims, Micros slept_us = 0) const {
    return claims >= most_claims || slept_us >= most_sleep_us || drain_began(bundle);
  }
};

/// The claims after which the bundle is checkpointed without need. Ask once for each bundle.
inline std::int64_t choose_checkpoint(Bundle& bundle) {
  static constexpr ChoiceSite kSite("checkpoint");
  static constexpr std::array<std::int64_t, 6> kClaims = {kNeverCheckpoint, 1, 2, 3, 10, 100};
  return kClaims.at(bundle.choose(kSite, kClaims.size()));
}

/// The parts of a restriction with an end that the bundle keeps, while the others go to another
/// shard; 0 for no split. Ask once for each bundle.
inline std::uint32_t choose_split(Bundle& bundle) {
  static constexpr ChoiceSite kSite("dynamic-split");
  return bundle.choose(kSite, kSplitParts);
}

}  // namespace lowtide
