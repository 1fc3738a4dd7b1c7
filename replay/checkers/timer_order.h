// Of the pending timers of one key, window and time domain, the earliest fires first.
#pragma once

#include <absl/container/btree_set.h>

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

class TimerOrder {
 public:
  void on(const event::TimerSet& timer, const Inspection& /*in*/) {
    pending_[{timer.place, timer.domain}].emplace(timer.due, timer.work);
  }

  void on(const event::TimerEnded& ended, const Inspection& in) {
    const Work* work = in.state.find(ended.work);
    const auto* timer = work != nullptr ? work->as<OpenTimer>() : nullptr;
    if (timer == nullptr) return;
    Queue& queue = pending_[{work->place, timer->domain()}];
    const auto self = queue.find({timer->due, work->id});
    if (self == queue.end()) return;
    if (ended.end == event::TimerEnd::kFired) check_first(queue, *work, in);
    queue.erase(self);
  }

 private:
  using Queue = absl::btree_set<std::pair<Timestamp, WorkId>>;  ///< By when each is due.

  /// A place's timers mostly fire in order whatever their keys, so there is seldom any to look at.
  static void check_first(const Queue& queue, const Work& work, const Inspection& in) {
    const auto& fired = *work.as<OpenTimer>();
    for (auto entry = queue.begin(); entry->first < fired.due; ++entry) {
      const Work* earlier = in.state.find(entry->second);
      const auto* timer = earlier != nullptr ? earlier->as<OpenTimer>() : nullptr;
      if (timer == nullptr || timer->key != fired.key || timer->window() != fired.window())
        continue;
      in.flag(work.place.stage, cause::kTimersOutOfOrder,
              describe(work, in.state) + " fired before " + describe(*earlier, in.state));
      return;
    }
  }

  std::map<std::pair<Place, TimeDomain>, Queue> pending_;
};

}  // namespace lowtide::replay
