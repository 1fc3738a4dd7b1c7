#include "lowtide/replay/verdict/judge.h"

namespace lowtide::replay {

struct Judge::Parts {
  Budget budget;
  Stamp start;
  event::JobChanged job{};
  bool assertion = false;
};

Judge::Judge(Budget budget, const Stamp& start) : parts_(new Parts{budget, start}) {}
Judge::~Judge() = default;

void Judge::event(const Stamp& /*stamp*/, const Event& event) {
  if (const auto* changed = std::get_if<event::JobChanged>(&event)) parts_->job = *changed;
  if (const auto* failed = std::get_if<event::BundleFailed>(&event)) {
    parts_->assertion |= failed->failure == event::Failure::kAssertion;
  }
}

bool Judge::urgent() const { return has_ended(job_state()); }

std::optional<Ruling> Judge::review(const Situation& situation) {
  const event::JobChanged& job = parts_->job;
  if (job.state == JobState::kFailed) {
    const char* cause = parts_->assertion ? "assertion-failed" : "user-error";
    return Ruling{Verdict::kWrong, Grade::kNone, {{job.transform, cause, job.message}}};
  }
  if (has_ended(job.state)) return Ruling{Verdict::kOk};
  if (situation.idle) return Ruling{Verdict::kHang, Grade::kDeadlock, {}, {"nothing can run"}};
  if (situation.now.step >= deadline().steps || situation.now.elapsed_us >= deadline().time_us) {
    return Ruling{Verdict::kInconclusive, Grade::kNone, {}, {"the budget is spent"}};
  }
  return std::nullopt;
}

void Judge::reprieve(const Stamp& now) { parts_->start = now; }
bool Judge::wants_calm() const { return false; }
Micros Judge::idle_stretch_us() const { return 0; }

Budget Judge::deadline() const {
  const auto& [steps, time_us] = parts_->budget;
  return {parts_->start.step + (steps != 0 ? steps : 2'000'000),
          time_us != 0 ? after(parts_->start.elapsed_us, time_us) : kForever};
}

JobState Judge::job_state() const { return parts_->job.state; }
std::vector<std::string> Judge::notes() const { return {}; }
std::vector<Blame> Judge::losses() const { return {}; }

}  // namespace lowtide::replay
