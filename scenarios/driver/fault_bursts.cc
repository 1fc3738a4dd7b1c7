#include "lowtide/scenarios/driver/fault_bursts.h"

#include "lowtide/sim/random.h"

namespace lowtide::scenarios {

void FaultBursts::event(const Event& event) {
  if (!drawing_) return;
  if (const auto* split = std::get_if<event::SplitEnded>(&event)) {
    if (split->end != event::SplitEnd::kContinued) pass(Moment::kSplitEnd);
  } else if (const auto* timer = std::get_if<event::TimerEnded>(&event)) {
    if (timer->end == event::TimerEnd::kFired) pass(Moment::kTimer);
  } else if (const auto* changed = std::get_if<event::JobChanged>(&event)) {
    if (changed->state == JobState::kStopping) pass(Moment::kStop);
  } else if (std::holds_alternative<event::PaneFired>(event)) {
    pass(Moment::kPane);
  }
}

void FaultBursts::pass(Moment moment) {
  // Of the moments picked, one in so many gets a burst. The start has faults of its own.
  constexpr std::array<std::uint64_t, 6> kOneIn = {2, 3, 6, 6, 1, 2};
  constexpr std::uint64_t kFirstReviews = 8;
  const auto index = static_cast<std::size_t>(moment);
  const std::uint64_t count = ++counts_[index];
  if (!drawing_ || calm_ || (moment == Moment::kReview && count < kFirstReviews)) return;
  const std::uint64_t doubling = std::bit_floor(count);
  sim::Random random(seed_, sim::key_of("turning-point"), index, doubling);
  const bool picked = doubling + random.below(doubling) == count || moment >= Moment::kOrder;
  if (picked && random.one_in(kOneIn[index])) world_.draw_burst(random.with(count).next());
}

}  // namespace lowtide::scenarios
