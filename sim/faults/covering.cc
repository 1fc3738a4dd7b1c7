#include "lowtide/sim/faults/covering.h"

#include <algorithm>

#include "lowtide/sim/random.h"

namespace lowtide::sim {

Factor factor_of(std::uint64_t seed, std::uint64_t site, std::uint32_t entity) {
  constexpr std::uint64_t kRows = 8;
  const std::uint64_t number = seed - seed / 4;
  const std::uint64_t row = number % kRows;
  Random of_array(number / kRows, key_of("covering"), site, entity);
  const std::uint64_t column = 1 + of_array.below(kRows - 1);
  const auto is_on = [column](std::uint64_t in_row) {
    return std::popcount(in_row & column) % 2 == 0;
  };
  if (!is_on(row)) return {};

  Factor factor{.turn = of_array.below(1U << 16U)};
  for (std::uint64_t earlier = 0; earlier < row; ++earlier) factor.turn += is_on(earlier) ? 1 : 0;
  Random of_seed(seed, key_of("covering-rate"), site, entity);
  factor.early_one_in = std::uint64_t{1} << of_seed.below(3);
  factor.late_one_in = static_cast<std::uint64_t>(of_seed.log_uniform(4, 255));
  return factor;
}

std::optional<Outage> outage_of(const Plan& plan) {
  if (!plan.draw_faults || plan.revision == 1 || plan.seed % 4 != 1 ||
      std::ranges::count(plan.fault_kinds, fault::kCrash) == 0) {
    return {};
  }
  Random random(plan.seed, key_of("outage"));
  return Outage{.step = static_cast<Step>(random.log_uniform(16, 255)),
                .span_us = random.log_uniform(30 * kSecond, 2 * kMinute)};
}

}  // namespace lowtide::sim
