// Probabilistic concurrency testing: the ready task of the highest priority runs, and at a few
// steps the running task drops below all others. It finds the races that need one task to fall far
// behind, which a uniform schedule almost never allows.
#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <set>

#include "lowtide/sim/random.h"
#include "lowtide/sim/schedulers/scheduler.h"

namespace lowtide::sim {
namespace {

class PctScheduler final : public Scheduler {
 public:
  PctScheduler(std::uint64_t seed, Step horizon) : priorities_(seed, key_of("pct-priority")) {
    // The run's length is unknown, so every scale of it gets its share of the change points.
    Random random(seed, key_of("pct-changes"));
    for (std::int64_t left = random.between(1, kMaxChanges); left > 0; --left) {
      changes_.insert(static_cast<Step>(random.log_uniform(1, static_cast<std::int64_t>(horizon))));
    }
  }

  void add(Task& task) override { ready_.emplace(rank(task), &task); }
  void remove(Task& task) override { ready_.erase(rank(task)); }

  Task& pick(Step step, Task& /*oldest*/) override {
    Task& first = *ready_.begin()->second;
    if (changes_.contains(step)) {
      remove(first);
      demoted_at_[first.id] = step;
      add(first);
    }
    return *ready_.begin()->second;
  }

 private:
  static constexpr std::int64_t kMaxChanges = 8;

  /// The lowest runs first.
  using Rank = std::tuple<Step, std::uint64_t, std::uint32_t>;

  Rank rank(const Task& task) const {
    const auto demoted = demoted_at_.find(task.id);
    return {demoted == demoted_at_.end() ? 0 : demoted->second, priorities_.with(task.id).next(),
            task.id};
  }

  Random priorities_;
  std::set<Step> changes_;
  absl::flat_hash_map<std::uint32_t, Step> demoted_at_;
  absl::btree_map<Rank, Task*> ready_;
};

}  // namespace

std::unique_ptr<Scheduler> make_pct_scheduler(std::uint64_t seed, Step horizon) {
  return std::make_unique<PctScheduler>(seed, horizon);
}

}  // namespace lowtide::sim
