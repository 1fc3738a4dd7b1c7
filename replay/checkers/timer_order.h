// Of the pending timers of one key, window and time domain, the earliest fires first.
#pragma once

#include <absl/container/btree_set.h>

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

class TimerOrder {
 public:
  void on(const event::TimerSet& timer, const Inspection& /*in*/) {
    pending_.insert(entry_of(timer));
  }

  void on(const event::TimerEnded& ended, const Inspection& in) {
    const Work* work = in.state.find(ended.work);
    const auto* timer = work != nullptr ? work->as<OpenTimer>() : nullptr;
    if (timer == nullptr) return;
    const auto self = pending_.find(entry_of(*timer));
    if (self == pending_.end()) return;
    if (ended.end == event::TimerEnd::kFired) check_first(self, *work, in);
    pending_.erase(self);
  }

 private:
  struct Entry {
    Place place;
    TimeDomain domain;
    Timestamp due;
    WorkId work;
    friend auto operator<=>(const Entry&, const Entry&) = default;
  };

  static Entry entry_of(const event::TimerSet& timer) {
    return {timer.place, timer.domain, timer.due, timer.work};
  }

  /// A place's timers mostly fire in order whatever their keys, so there is seldom any to look at.
  void check_first(absl::btree_set<Entry>::const_iterator self, const Work& work,
                   const Inspection& in) const {
    const auto& fired = std::get<OpenTimer>(work.what);
    constexpr Timestamp kEarliest = std::numeric_limits<Timestamp>::min();
    for (auto entry = pending_.lower_bound({self->place, self->domain, kEarliest, kNoWork});
         entry->due < self->due; ++entry) {
      const Work* earlier = in.state.find(entry->work);
      const auto* timer = earlier != nullptr ? earlier->as<OpenTimer>() : nullptr;
      if (timer == nullptr || timer->key != fired.key || timer->window != fired.window) continue;
      in.flag(work.place.stage, cause::kTimersOutOfOrder,
              describe(work, in.state) + " fired before " + describe(*earlier, in.state));
      return;
    }
  }

  absl::btree_set<Entry> pending_;
};

}  // namespace lowtide::replay
