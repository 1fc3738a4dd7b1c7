// Of the pending timers of one key, window and time domain, the earliest fires first.
#pragma once

#include <set>

#include "lowtide/replay/checkers/inspection.h"
#include "lowtide/replay/state/cell_hash.h"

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
    std::uint64_t group;
    Timestamp due;
    WorkId work;
    friend auto operator<=>(const Entry&, const Entry&) = default;
  };

  static Entry entry_of(const event::TimerSet& timer) {
    return {cell_hash(timer.place, timer.key, timer.window, name_of(timer.domain)), timer.due,
            timer.work};
  }

  void check_first(std::set<Entry>::const_iterator self, const Work& work,
                   const Inspection& in) const {
    const auto first =
        pending_.lower_bound({self->group, std::numeric_limits<Timestamp>::min(), 0});
    const Work* earlier = first->due < self->due ? in.state.find(first->work) : nullptr;
    if (earlier == nullptr) return;
    in.flag(work.place.stage, cause::kTimersOutOfOrder,
            describe(work, in.state) + " fired before " + describe(*earlier, in.state));
  }

  std::set<Entry> pending_;
};

}  // namespace lowtide::replay
