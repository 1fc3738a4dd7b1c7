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

bool is_paced(const OpenSplit& split) {
  constexpr std::uint64_t kFewestPauses = 25;
  const SplitHistory& history = split.history;
  return history.paused_rounds >= std::max(kFewestPauses, history.own_rounds / 4);
}

double years_to_end(const OpenSplit& split) {
  const SplitHistory& history = split.history;
  const double remaining = split.progress.remaining;
  if (!(remaining > 0) || history.claiming_rounds == 0) return 0;
  // Near the greatest integer, a double does not show a few claims.
  const double claimed = std::max(history.first_remaining - remaining, 0.0);
  if (claimed == 0 && reach_of(split) == Reach::kUnknown) return 0;
  const double positions = std::max(claimed, static_cast<double>(history.claiming_rounds));
  return remaining / positions * history.paused_us / static_cast<double>(kYear);
}

bool ends_in_centuries(const OpenSplit& split) {
  return is_paced(split) && years_to_end(split) >= 200;
}

bool must_end(const Work& split, const RunState& state) {
  return state.drain() || state.stages()[split.place.stage].bounded;
}

std::optional<Micros> wake_time_us(const Work& work, const RunState& state) {
  Micros wake_us = 0;
  const auto* timer = work.as<OpenTimer>();
  if (const auto* split = work.as<OpenSplit>()) {
    wake_us = after(work.since.elapsed_us, std::max<Micros>(split->delay_us, 0));
  } else if (timer != nullptr && timer->domain() == TimeDomain::kProcessing) {
    const Millis due_ms = std::clamp(timer->due, kMinusInfinity, kPlusInfinity);
    const Millis after_start_ms = due_ms - state.start_us() / kMillisecond;
    wake_us = std::clamp<Millis>(after_start_ms, 0, kEndOfPatienceUs / kMillisecond) * kMillisecond;
  } else {
    return std::nullopt;
  }
  return wake_us < kEndOfPatienceUs ? wake_us : kForever;
}

}  // namespace lowtide::replay
