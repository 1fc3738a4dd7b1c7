#include "lowtide/tools/view/timeline.h"

#include <utility>

#include "lowtide/replay/text/describe.h"

namespace lowtide::tools {
namespace {

constexpr std::size_t kMostFrameCells = 48'000;
/// What a frame costs however few stages it has, which allows 3,000 frames.
constexpr std::size_t kLeastCellsPerFrame = 16;
constexpr std::size_t kMostLinesPerFrame = 10;

/// A frame visits all open work. Beyond this much, frames are spaced so that the visits stay a
/// fraction of the time it takes to read the recording.
constexpr std::size_t kCheapOpenWork = 2000;
constexpr std::size_t kEntriesPerVisit = 4;

std::size_t cells_of(const ViewFrame& frame) {
  return frame.pinned ? 0 : std::max(frame.stages.size(), kLeastCellsPerFrame);
}

}  // namespace

void Timeline::reach(const replay::Stamp& stamp) {
  if (stamp.step != next_.stamp.step) {
    if (wanted_) take_frame();
    sampled_ = sampled_ || !wanted_;
    const std::size_t open = state_.unordered_work().size();
    const std::uint64_t gap = entries_ - (frames_.empty() ? 0 : frames_.back().entries);
    wanted_ = gap >= spacing_ && (open <= kCheapOpenWork || gap >= open * kEntriesPerVisit);
  }
  next_.stamp = stamp;
  ++entries_;
  if (lost_step_ && stamp.step >= *lost_step_) {
    milestones_.push_back({{*lost_step_, stamp.elapsed_us}, "lost", "point of no return"});
    lost_step_.reset();
    pin();
  }
}

bool Timeline::wants_text() const { return wanted_ && next_.happened.size() < kMostLinesPerFrame; }

void Timeline::event(const replay::Stamp& stamp, const Event& event) {
  const auto* plan = std::get_if<event::JobPlanned>(&event);
  if (plan != nullptr && !jobs_.empty()) {
    finish();
    next_.stamp = stamp;  // The step that ended the last job has its frame.
  }
  reach(stamp);
  if (plan != nullptr) {
    jobs_.push_back(*plan);
    pin();
  } else if (const auto* changed = std::get_if<event::JobChanged>(&event)) {
    if (changed->state == JobState::kDraining) milestones_.push_back({stamp, "drain", "drain"});
    if (has_ended(changed->state)) {
      milestones_.push_back({stamp, "end", std::string(replay::name_of(changed->state))});
    }
    pin();
  }
  state_.event(stamp, event);
  if (wants_text()) next_.happened.push_back(replay::describe(event, state_.stages()));
}

void Timeline::decision(const replay::Stamp& stamp, const sim::Decision& decision) {
  state_.decision(stamp, decision);
  if (std::holds_alternative<sim::Deviation>(decision)) return;
  reach(stamp);
  const auto text = [&] { return replay::describe(decision, state_.stages()); };
  if (std::holds_alternative<sim::Fault>(decision)) {
    faults_.offer([&] { return ViewMark{stamp, "fault", text()}; });
  }
  if (wants_text()) next_.happened.push_back(text());
}

void Timeline::end(const replay::Outcome& outcome) {
  // A hang is judged some time after the last thing that happened.
  if (outcome.steps > next_.stamp.step) reach({outcome.steps, outcome.elapsed_us});
}

void Timeline::finish() {
  pin();
  take_frame();
}

void Timeline::take_frame() {
  if (jobs_.empty()) return;
  ViewFrame frame = std::exchange(next_, {next_.stamp});
  frame.entries = entries_;
  frame.job = jobs_.size() - 1;
  frame.state = state_.job().state;
  const bool same_job = !frames_.empty() && frames_.back().job == frame.job;
  for (StageSnapshot& snapshot : snapshot_stages(state_)) {
    const auto before = same_job ? frames_.back().stages[frame.stages.size()] : nullptr;
    frame.stages.push_back(before && *before == snapshot
                               ? before
                               : std::make_shared<const StageSnapshot>(std::move(snapshot)));
  }
  cells_ += cells_of(frame);
  frames_.push_back(std::move(frame));
  if (cells_ > kMostFrameCells) thin_frames();
}

void Timeline::thin_frames() {
  spacing_ = std::max(2 * spacing_, 2 * entries_ / frames_.size());
  sampled_ = true;
  std::vector<ViewFrame> kept;
  cells_ = 0;
  for (ViewFrame& frame : frames_) {
    if (!frame.pinned && !kept.empty() && frame.entries - kept.back().entries < spacing_) continue;
    cells_ += cells_of(frame);
    kept.push_back(std::move(frame));
  }
  frames_ = std::move(kept);
}

}  // namespace lowtide::tools
