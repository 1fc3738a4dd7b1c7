// The schedule under which liveness is judged: uniform, with a bound on how long a task waits.
#include "lowtide/sim/schedulers/uniform.h"

namespace lowtide::sim {
namespace {

class FairTailScheduler final : public Scheduler {
 public:
  explicit FairTailScheduler(std::uint64_t seed) : uniform_(seed) {}

  void add(Task& task) override {
    ++ready_;
    uniform_.add(task);
  }

  void remove(Task& task) override {
    --ready_;
    uniform_.remove(task);
  }

  Task& pick(Step step, Task& oldest) override {
    const bool overdue = step - oldest.ready_since > kMaxRounds * ready_;
    return overdue ? oldest : uniform_.pick(step, oldest);
  }

 private:
  static constexpr Step kMaxRounds = 8;

  UniformScheduler uniform_;
  Step ready_ = 0;
};

}  // namespace

std::unique_ptr<Scheduler> make_fair_tail_scheduler(std::uint64_t seed) {
  return std::make_unique<FairTailScheduler>(seed);
}

}  // namespace lowtide::sim
