#include "lowtide/tools/sweep/drain_moments.h"

#include <fmt/format.h>

#include <sstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/sim/random.h"
#include "lowtide/tools/cli/run_options.h"

namespace lowtide::tools {
namespace {

using DrainUnit = sim::Moment::Unit;

/// From 1 to 2^doublings - 1, each doubling as likely as the next. It uses whole numbers alone.
std::int64_t log_uniform_of_seed(std::uint64_t seed, unsigned doublings) {
  const std::uint64_t least = std::uint64_t{1} << (keyed_draw(seed, "drain-scale") % doublings);
  return static_cast<std::int64_t>(least + keyed_draw(seed, "drain-offset") % least);
}

/// The n-th of a sequence that fills [0, span) evenly at every length: steps of the golden ratio.
std::int64_t evenly_spread(std::uint64_t n, std::int64_t span) {
  const std::uint64_t fraction = ~(n * 0x9e3779b97f4a7c15U) - (~std::uint64_t{0} >> 4U);
  return static_cast<std::int64_t>(__uint128_t{fraction} * static_cast<std::uint64_t>(span) >> 64U);
}

/// The time itself if the job is busy then, or if the survey did not reach it. Otherwise a time in
/// the next busy interval.
Micros while_busy(const DrainMoments& moments, Micros time_us, sim::Random& random) {
  const auto next =
      std::ranges::lower_bound(moments.busy, time_us, {}, &DrainMoments::Interval::to_us);
  if (next == moments.busy.end() || next->from_us <= time_us) return time_us;
  return random.between(next->from_us, next->to_us);
}

}  // namespace

sim::Moment early_drain_of_seed(std::uint64_t seed) {
  // Most races with a drain are at the start, where sources split and shards load.
  constexpr std::uint64_t kStartSteps = 400;
  switch (keyed_draw(seed, "drain-kind") % 3) {
    case 0:
      return {DrainUnit::kStep,
              static_cast<std::int64_t>(1 + keyed_draw(seed, "drain-offset") % kStartSteps)};
    case 1:
      return {DrainUnit::kStep, log_uniform_of_seed(seed, 11)};
    default:
      return {DrainUnit::kTime, log_uniform_of_seed(seed, 11) * 100 * kMillisecond};
  }
}

// Seeds take turns among five ways to draw, so that any few in a row reach all parts of the job.
sim::Moment DrainMoments::of_seed(std::uint64_t seed) const {
  enum Way : std::uint8_t {
    kEarly,
    kAnyScaleWhileBusy,
    kAnywhere,
    kAnyScale,
    kLateWhileBusy,
    kWays
  };
  auto way = static_cast<Way>(seed % kWays);
  const std::uint64_t turn = seed / kWays;
  sim::Random random(seed, sim::key_of("drain"));

  // A job that ends within a moment has no life in time to speak of. Faults lengthen it by steps.
  if (job_ends() && (way == kEarly || span_us < kSecond)) {
    const auto most = static_cast<std::int64_t>(steps + steps / 2);
    return {DrainUnit::kStep,
            way == kEarly ? random.log_uniform(1, most) : 1 + evenly_spread(seed, most)};
  }
  if (way == kEarly) return early_drain_of_seed(seed);

  // The first turn is a cheap one, so that a bug that needs no long run is not kept waiting.
  const bool late = turn % late_one_in == 1 % late_one_in;
  const Micros usual_us = span_us / static_cast<Micros>(late_one_in);
  const Micros reach_us = late ? span_us : usual_us;
  Micros time_us = 0;
  if (way == kAnywhere) {
    time_us = evenly_spread(late ? turn / late_one_in : turn, reach_us);
  } else {
    time_us = random.log_uniform(
        way == kLateWhileBusy ? reach_us / 64 : std::min(kSecond, reach_us / 64), reach_us);
  }
  if (way == kAnyScaleWhileBusy || way == kLateWhileBusy)
    time_us = while_busy(*this, time_us, random);
  return {DrainUnit::kTime, time_us};
}

std::string DrainMoments::text() const {
  std::string text = fmt::format("{} {} {}", span_us, steps, late_one_in);
  for (const Interval& interval : busy)
    text += fmt::format(" {} {}", interval.from_us, interval.to_us);
  return text;
}

DrainMoments DrainMoments::parse(const std::string& text) {
  DrainMoments moments;
  std::istringstream numbers(text);
  numbers >> moments.span_us >> moments.steps >> moments.late_one_in;
  if (!numbers || moments.span_us < 0 || moments.late_one_in == 0) {
    throw InputError("these are not the moments of a survey");
  }
  for (Interval interval; numbers >> interval.from_us >> interval.to_us;)
    moments.busy.push_back(interval);
  return moments;
}

}  // namespace lowtide::tools
