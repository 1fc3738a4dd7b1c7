#include "lowtide/sim/schedulers/ready_queue.h"

#include <algorithm>

#include "lowtide/sim/faults/swarm.h"

namespace lowtide::sim {

ReadyQueue::ReadyQueue(const Plan& plan, Progress& progress)
    : progress_(progress), seed_(plan.seed) {
  script(plan.deviations);
  if (plan.scheduling == Scheduling::kUniform) uniform_.emplace(seed_);
  if (plan.scheduling == Scheduling::kPct) {
    unfair_until_ = horizon_of(seed_);
    use(make_pct_scheduler(seed_, unfair_until_));
  }
}

void ReadyQueue::script(const std::vector<Deviation>& deviations) {
  deviations_ = deviations;
  std::erase_if(deviations_, [this](const Deviation& each) { return each.step <= progress_.step; });
  std::ranges::stable_sort(deviations_, std::greater{}, &Deviation::step);
}

Task* ReadyQueue::find(std::uint32_t task_id) {
  const auto found = std::ranges::find(fifo_, task_id, &Task::id);
  return found == fifo_.end() ? nullptr : &*found;
}

Task& ReadyQueue::take() {
  if (unfair_until_ != 0 && progress_.step >= unfair_until_) make_fair();
  Task& oldest = fifo_.front();
  Task* task = deviations_.empty() ? nullptr : scripted();
  if (task == nullptr) {
    task = &oldest;
    with_scheduler([&](auto& scheduler) { task = &scheduler.pick(progress_.step, oldest); });
  }
  if (task != &oldest && progress_.observer != nullptr) {
    progress_.report(Deviation{.step = progress_.step, .task = task->id});
  }
  remove(*task);
  return *task;
}

void ReadyQueue::make_fair() {
  if (unfair_until_ == 0) return;
  unfair_until_ = 0;
  use(make_fair_tail_scheduler(seed_));
}

void ReadyQueue::branch(std::uint64_t seed) {
  unfair_until_ = 0;
  deviations_.clear();
  use(make_fair_tail_scheduler(seed));
}

void ReadyQueue::use(std::unique_ptr<Scheduler> scheduler) {
  uniform_.reset();
  scheduler_ = std::move(scheduler);
  for (Task& task : fifo_) scheduler_->add(task);
}

// A deviation to a task that is not ready, as shrinking leaves many, is passed over.
Task* ReadyQueue::scripted() {
  Task* task = nullptr;
  for (; !deviations_.empty() && deviations_.back().step <= progress_.step;
       deviations_.pop_back()) {
    if (deviations_.back().step == progress_.step) task = find(deviations_.back().task);
  }
  return task;
}

}  // namespace lowtide::sim
