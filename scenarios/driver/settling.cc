#include "lowtide/scenarios/driver/settling.h"

namespace lowtide::scenarios {
namespace {

/// Long enough for hourly windows to close, and for a watermark that stands still to be noticed.
constexpr Micros kGraceUs = 75 * kMinute;
/// A job with a timer that loops every second would make that period costly.
constexpr sim::Step kGraceSteps = 20'000;

bool has_work_before(const replay::RunState& state, Micros clock_us) {
  return std::ranges::any_of(state.unordered_work(), [clock_us](const replay::Work& work) {
    const auto* timer = work.as<replay::OpenTimer>();
    return timer != nullptr ? timer->due <= clock_us / kMillisecond
                            : work.as<replay::OpenSplit>() == nullptr;
  });
}

}  // namespace

bool Settling::waits_for_the_drain(const replay::RunState& state) {
  return std::ranges::any_of(state.unordered_work(), [&state](const replay::Work& work) {
    const event::PlaceWaiting& waiting = state.place(work.place).waiting;
    return waiting.wait == event::Wait::kSideInput && waiting.side_window.is_global() &&
           !state.stages()[waiting.side_stage].bounded;
  });
}

bool Settling::settled(const replay::RunState& state, services::Services& services,
                       bool timed_wait) {
  using services::Reading;
  const auto any = [&services](Reading reading) {
    return std::ranges::any_of(services.readers(),
                               [reading](const auto& reader) { return reader.second == reading; });
  };
  const replay::Stamp& now = state.now();
  if (!feeds_read_ && any(Reading::kFeedLeft)) return false;
  if (!feeds_read_) feeds_read_ = now;
  const Micros left_us = feeds_read_->elapsed_us + kGraceUs - now.elapsed_us;
  if (left_us <= 0 || now.step >= feeds_read_->step + kGraceSteps) return true;
  if (timed_wait) return false;
  // A job whose readers have all ended will most likely end by itself.
  return any(Reading::kAllRead) && !any(Reading::kFeedRead) && !any(Reading::kFeedLeft) &&
         !has_work_before(state, services.clock_us() + left_us);
}

}  // namespace lowtide::scenarios
