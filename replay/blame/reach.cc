#include "lowtide/replay/blame/reach.h"

namespace lowtide::replay {

Reach reach_of(const OpenSplit& split) {
  constexpr double kFarRounds = 1e7;
  constexpr double kAstronomicalRounds = 1e10;
  const double remaining = split.progress.remaining;
  if (!(remaining >= 0)) return Reach::kUnknown;
  const double claimed = split.history.first_remaining - remaining;
  // Near the greatest integer, a double does not show a few claims.
  if (!(claimed > 0))
    return remaining < kAstronomicalRounds ? Reach::kUnknown : Reach::kAstronomical;
  const double rounds = remaining / claimed * static_cast<double>(split.history.claiming_rounds);
  if (rounds < kFarRounds) return Reach::kNear;
  return rounds < kAstronomicalRounds ? Reach::kFar : Reach::kAstronomical;
}

bool must_end(const Work& split, const RunState& state) {
  return state.drain() || state.stages()[split.place.stage].bounded;
}

std::optional<Micros> wake_time_us(const Work& work, const RunState& state) {
  Micros wake_us = 0;
  const auto* timer = work.as<OpenTimer>();
  if (const auto* split = work.as<OpenSplit>()) {
    wake_us = after(work.since.elapsed_us, std::max<Micros>(split->delay_us, 0));
  } else if (timer != nullptr && timer->domain == TimeDomain::kProcessing) {
    const Millis due_ms = std::clamp(timer->due, kMinusInfinity, kPlusInfinity);
    const Millis after_start_ms = due_ms - state.start_us() / kMillisecond;
    wake_us = std::clamp<Millis>(after_start_ms, 0, kEndOfPatienceUs / kMillisecond) * kMillisecond;
  } else {
    return std::nullopt;
  }
  return wake_us < kEndOfPatienceUs ? wake_us : kForever;
}

}  // namespace lowtide::replay
