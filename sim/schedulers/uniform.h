// Any ready task, with equal chance.
#pragma once

#include "lowtide/sim/random.h"
#include "lowtide/sim/schedulers/scheduler.h"

namespace lowtide::sim {

class UniformScheduler final : public Scheduler {
 public:
  explicit UniformScheduler(std::uint64_t seed) : key_(Random(seed, key_of("uniform")).next()) {
    ready_.reserve(kUsualTasks);
  }

  void add(Task& task) override {
    task.slot = ready_.size();
    ready_.push_back(&task);
  }

  void remove(Task& task) override {
    ready_.back()->slot = task.slot;
    ready_[task.slot] = ready_.back();
    ready_.pop_back();
  }

  Task& pick(Step step, Task& /*oldest*/) override {
    return ready_.size() == 1 ? *ready_.front() : *Random(key_ + step).pick(ready_);
  }

 private:
  static constexpr std::size_t kUsualTasks = 128;

  std::uint64_t key_;
  std::vector<Task*> ready_;
};

}  // namespace lowtide::sim
