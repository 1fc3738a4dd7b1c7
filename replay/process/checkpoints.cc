#include "lowtide/replay/process/checkpoints.h"

#include <system_error>

namespace lowtide::replay {
namespace {

/// A fork and its requests cost about as much as so many steps.
constexpr sim::Step kWorthwhileSteps = 2'000;
constexpr sim::Step kWorthwhileHostedSteps = 500;
/// A long way gets several checkpoints, as the next run may part from the base earlier.
constexpr sim::Step kHopsOfTheWholeWay = 4;
constexpr std::size_t kMostCheckpoints = 24;

}  // namespace

void Checkpoints::follow(const RunSpec& base) {
  paused_.clear();
  refused_step_ = std::numeric_limits<sim::Step>::max();
  if (server_ != nullptr) base_ = base;
}

Checkpoints::BySteps::const_iterator Checkpoints::approach(sim::Step step) {
  const sim::Step worthwhile = base_.input.hosted ? kWorthwhileHostedSteps : kWorthwhileSteps;
  auto last = paused_.upper_bound(step);
  last = last == paused_.begin() ? paused_.end() : std::prev(last);
  while (server_ != nullptr && paused_.size() < kMostCheckpoints) {
    const bool from_top = last == paused_.end();
    const sim::Step from = from_top ? 0 : last->first;
    const sim::Step to = std::min(step, from + std::max(worthwhile, step / kHopsOfTheWholeWay + 1));
    if (to - from < worthwhile || to >= refused_step_) break;
    base_.pause_step = to;
    std::unique_ptr<Descriptor> paused = request_pause(from_top ? *server_ : *last->second, base_);
    if (paused) {
      last = paused_.emplace(to, std::move(paused)).first;
    } else {
      refused_step_ = to;
    }
  }
  return last;
}

bool Checkpoints::reaches(sim::Step step) try {
  return approach(step) != paused_.end();
} catch (const std::system_error&) {  // A checkpoint was killed, as it may be for its memory.
  paused_.clear();
  server_ = nullptr;
  return false;
}

Outcome Checkpoints::run(const RunSpec& spec, sim::Step step) {
  if (!reaches(step)) return runner_(spec, nullptr);
  const auto& [paused_step, socket] = *std::prev(paused_.upper_bound(step));
  try {
    Outcome outcome = request_run(*socket, spec, nullptr, {});
    if (outcome.blame.empty() || outcome.blame.front().cause != kProcessDied) {
      saved_steps_ += paused_step;
      return outcome;
    }
  } catch (const std::system_error&) {
    paused_.clear();
  }
  return runner_(spec, nullptr);
}

}  // namespace lowtide::replay
