#include "lowtide/replay/warnings/still_watermarks.h"

#include <fmt/format.h>

#include <utility>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/state/topology.h"
#include "lowtide/replay/text/values.h"

namespace lowtide::replay {
namespace {

constexpr std::uint64_t kLeastRounds = 5;
constexpr Micros kNeverMovedUs = 5 * kMinute;
constexpr Micros kStoppedMovingUs = kHour;

/// A window that a working source would have closed by now has ended before a later one began, or
/// is no longer than the time that it has waited.
std::uint64_t count_waiting(const RunState& state, const Work& split) {
  const StageSet downstream = downstream_of(state, split.place.stage);
  std::map<StageId, Timestamp> latest_starts;
  std::vector<const Work*> timers;
  for (const auto& work : state.unordered_work()) {
    const auto* timer = work.as<OpenTimer>();
    if (timer == nullptr || !downstream[work.place.stage] || timer->window().is_global()) continue;
    if (timer->domain() != TimeDomain::kEvent || timer->due <= split.hold) continue;
    timers.push_back(&work);
    Timestamp& latest = latest_starts.emplace(work.place.stage, kMinusInfinity).first->second;
    latest = std::max(latest, timer->window().start);
  }
  const Millis still_ms = (state.now().elapsed_us - held_since(split).elapsed_us) / kMillisecond;
  return std::ranges::count_if(timers, [&](const Work* work) {
    const Window& window = work->as<OpenTimer>()->window();
    return window.last < latest_starts[work->place.stage] ||
           window.last <= shifted(window.start, still_ms);
  });
}

}  // namespace

std::vector<Blame> still_watermarks(const RunState& state) {
  std::vector<Blame> warnings;
  std::optional<StageId> examined;
  for (const Work* work : state.open_work()) {
    const auto* split = work->as<OpenSplit>();
    const StageInfo& stage = state.stages()[work->place.stage];
    if (split == nullptr || stage.bounded || stage.scripted) continue;
    if (std::exchange(examined, work->place.stage) == work->place.stage) continue;
    const SplitHistory& history = split->history;
    const Micros still_us = work->since.elapsed_us - history.hold_moved.elapsed_us;
    const bool never_moved = history.held_rounds + 1 >= history.rounds;
    if (std::min(history.held_rounds, history.own_rounds) < kLeastRounds) continue;
    if (still_us < (never_moved ? kNeverMovedUs : kStoppedMovingUs)) continue;
    const std::uint64_t waiting = count_waiting(state, *work);
    if (waiting == 0) continue;
    warnings.push_back(
        {stage.label, cause::kWatermarkStoodStill,
         fmt::format("its watermark stood at {} for {} until the drain, while {} of windows "
                     "downstream waited for it; it was at {}",
                     format_timestamp(work->hold), format_duration(still_us / kSecond * kSecond),
                     format_count(waiting, "timer"), printable(split->progress.position, 200))});
  }
  return warnings;
}

}  // namespace lowtide::replay
