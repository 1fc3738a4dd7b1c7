// Which choices a seed varies, so that a few seeds in a row cover them all, and all their pairs.
//
// A factor is a site and an entity, such as the bundle size of one transform. Three seeds in four
// are rows of a two-level orthogonal array of 8 rows, in which each factor takes a column by its
// hash. So each is on in 4 rows, the first among them, and any two are both on in at least 2. No
// list of the factors is needed, and a seed alone repeats its run. The fourth seed is left to the
// swarm, whose rates find what needs many plain answers and a rare other one.
#pragma once

#include "lowtide/sim/plan.h"

namespace lowtide::sim {

constexpr bool is_covering_seed(std::uint64_t seed) { return seed % 4 != 3; }

struct Factor {
  /// The chances that count as early.
  static constexpr std::uint64_t kEarly = 32;

  /// The first chance is always taken, and then one in so many. Both are 0 for a factor that is
  /// off.
  std::uint64_t early_one_in = 0;
  std::uint64_t late_one_in = 0;
  /// Picks the first answer. It rises by one from row to row, so that each answer has its turn.
  std::uint64_t turn = 0;
};

/// For a covering seed.
Factor factor_of(std::uint64_t seed, std::uint64_t site, std::uint32_t entity);

/// Every node crashes at once, and stays down so long that whatever the clock paces has a backlog.
struct Outage {
  Step step = 0;
  Micros span_us = 0;
};

/// A plan that lists its kinds of fault gives up most ways for one part of a system to fall behind
/// another. If it lists crashes, one seed in four makes up for that with an outage.
std::optional<Outage> outage_of(const Plan& plan);

}  // namespace lowtide::sim
