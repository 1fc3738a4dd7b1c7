// The default schedule, first in first out, and the deviations from it.
//
// Whatever a Scheduler or the plan picks instead of the oldest task is reported as a Deviation, so
// that any schedule can be repeated without the strategy that made it.
#pragma once

#include "lowtide/sim/kernel/progress.h"
#include "lowtide/sim/schedulers/uniform.h"

namespace lowtide::sim {

class ReadyQueue {
 public:
  ReadyQueue(const Plan& plan, Progress& progress);

  bool empty() const { return fifo_.empty(); }

  void add(Task& task) {
    task.ready_since = progress_.step;
    fifo_.push_back(task);
    with_scheduler([&task](auto& scheduler) { scheduler.add(task); });
  }

  void remove(Task& task) {
    task.in_ready_queue.unlink();
    with_scheduler([&task](auto& scheduler) { scheduler.remove(task); });
  }

  /// Null if it is not ready.
  Task* find(std::uint32_t task_id);
  /// Removes the task that takes the current step.
  Task& take();

  bool fair() const { return unfair_until_ == 0 && deviations_.empty(); }
  /// Ends an unfair strategy. The plan's own deviations still apply.
  void make_fair();
  /// Replaces the deviations that are still to come.
  void script(const std::vector<Deviation>& deviations);
  /// Forgets the plan.
  void branch(std::uint64_t seed);

 private:
  /// Calls the usual strategy by its own type, so that it is inlined.
  template <typename Call>
  [[gnu::always_inline]] void with_scheduler(const Call& call) {
    if (uniform_) {
      call(*uniform_);
    } else if (scheduler_) {
      call(*scheduler_);
    }
  }
  void use(std::unique_ptr<Scheduler> scheduler);
  Task* scripted();

  Progress& progress_;
  std::uint64_t seed_;
  TaskList<&Task::in_ready_queue> fifo_;
  // At most one of these two. With neither, it is first in, first out.
  std::optional<UniformScheduler> uniform_;
  std::unique_ptr<Scheduler> scheduler_;
  Step unfair_until_ = 0;
  std::vector<Deviation> deviations_;  ///< Those to come, the next one last.
};

}  // namespace lowtide::sim
