// A strategy for which ready task takes the next step.
#pragma once

#include "lowtide/sim/kernel/task.h"

namespace lowtide::sim {

class Scheduler {
 public:
  virtual ~Scheduler() = default;
  virtual void add(Task& task) = 0;
  virtual void remove(Task& task) = 0;
  /// One of the tasks added, of which `oldest` has been ready longest. It is not removed.
  virtual Task& pick(Step step, Task& oldest) = 0;
};

/// Not fair. Its change points lie before `horizon`.
std::unique_ptr<Scheduler> make_pct_scheduler(std::uint64_t seed, Step horizon);
std::unique_ptr<Scheduler> make_fair_tail_scheduler(std::uint64_t seed);

}  // namespace lowtide::sim
