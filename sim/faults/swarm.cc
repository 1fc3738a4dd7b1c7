#include "lowtide/sim/faults/swarm.h"

#include "lowtide/sim/faults/kinds.h"
#include "lowtide/sim/random.h"

namespace lowtide::sim {
namespace {

constexpr std::int64_t kMinHorizon = 256;
constexpr std::int64_t kMaxHorizon = 20000;
constexpr std::int64_t kMaxFaultsOfAKind = 7;
constexpr Step kLatestLeadOnset = 200;

/// The one kind that is sure to be on, early and often enough to strike even a short run.
std::string_view lead_kind(const Plan& plan) {
  Random random(plan.seed, key_of("lead-kind"));
  if (plan.fault_kinds.empty()) return random.pick(kBuiltInKinds);
  return random.pick(plan.fault_kinds);
}

bool may_draw(const Plan& plan, std::string_view kind) {
  const auto& kinds = plan.fault_kinds;
  return plan.draw_faults && (kinds.empty() || std::ranges::find(kinds, kind) != kinds.end());
}

}  // namespace

Step horizon_of(std::uint64_t seed) {
  return static_cast<Step>(Random(seed, key_of("horizon")).log_uniform(kMinHorizon, kMaxHorizon));
}

FaultRate fault_rate(const Plan& plan, std::string_view kind) {
  if (!may_draw(plan, kind)) return {};
  Random random(plan.seed, key_of("fault-rate"), key_of(kind));
  FaultRate rate;
  rate.cap = static_cast<std::uint32_t>(random.log_uniform(1, kMaxFaultsOfAKind));
  if (kind == lead_kind(plan)) {
    rate.one_in = static_cast<std::uint64_t>(random.log_uniform(4, 31));
    rate.onset = random.below(kLatestLeadOnset);
    return rate;
  }
  const std::uint64_t quarters_on = 1 + Random(plan.seed, key_of("density")).below(3);
  if (random.below(4) >= quarters_on) return {};
  // A high rate spends its cap in a burst, so the onset is what carries bursts late into a run.
  const Step horizon = horizon_of(plan.seed);
  rate.one_in =
      static_cast<std::uint64_t>(random.log_uniform(4, static_cast<std::int64_t>(horizon)));
  rate.onset = random.one_in(2) ? 0 : random.below(horizon);
  return rate;
}

Step burst_length(std::uint64_t seed, std::uint64_t key) {
  return static_cast<Step>(Random(seed, key_of("burst-length"), key).log_uniform(16, 511));
}

// A few faults, so that the job comes to the moment that the burst is aimed at.
FaultRate burst_rate(const Plan& plan, std::uint64_t key, std::string_view kind) {
  Random random(plan.seed, key_of("burst-rate"), key, key_of(kind));
  const std::size_t kinds =
      plan.fault_kinds.empty() ? kBuiltInKinds.size() : plan.fault_kinds.size();
  if (!may_draw(plan, kind) || !random.one_in(std::min<std::size_t>(kinds / 2 + 1, 3))) return {};
  FaultRate rate;
  rate.cap = static_cast<std::uint32_t>(random.log_uniform(1, 3));
  rate.one_in = static_cast<std::uint64_t>(random.log_uniform(2, 63));
  return rate;
}

Step detour_length(std::uint64_t seed) {
  return static_cast<Step>(Random(seed, key_of("detour-length")).log_uniform(32, 255));
}

// A fault of a node has a chance at every step, and a pause, a partition or a skewed clock mostly
// only puts off what the detour is aimed at. So those are rare, and all others strike at once.
FaultRate detour_rate(const Plan& plan, std::uint64_t seed, std::string_view kind) {
  Random random(seed, key_of("detour-rate"), key_of(kind));
  const auto number =
      static_cast<Kind>(std::ranges::find(kBuiltInKinds, kind) - kBuiltInKinds.begin());
  std::uint64_t tenths_on = strikes_nodes(number) ? 1 : 5;
  if (number == Kind::kCrash) tenths_on = 6;
  if (!may_draw(plan, kind) || random.below(10) >= tenths_on) return {};
  FaultRate rate;
  rate.cap = static_cast<std::uint32_t>(random.log_uniform(1, 4));
  rate.one_in = static_cast<std::uint64_t>(strikes_nodes(number) ? random.log_uniform(2, 31)
                                                                 : random.log_uniform(1, 7));
  return rate;
}

std::uint64_t choice_rate(std::uint64_t seed, std::uint64_t site) {
  Random random(seed, key_of("choice-rate"), site);
  return random.one_in(2) ? 0 : static_cast<std::uint64_t>(random.log_uniform(1, 63));
}

}  // namespace lowtide::sim
