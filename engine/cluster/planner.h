// Decides what a worker does next: which place, and which of its work.
#pragma once

#include "lowtide/engine/cluster/holdings.h"

namespace lowtide::cluster {

class Planner {
 public:
  explicit Planner(Holdings& holdings) : holdings_(holdings) {}

  /// Puts the places whose time has come on the agenda.
  void ring_alarms();
  Micros deadline_us() const { return alarms_.empty() ? kForever : alarms_.begin()->first; }

  /// Takes places off the agenda until it finds one that can run. Null if none can.
  Partition* next_place();
  /// The partition must be what `next_place` just returned.
  Task plan(Partition& partition);

 private:
  bool can_run(Shard& shard, Partition& partition);
  void sort_arrivals(Partition& partition);
  bool backed_up(Shard& shard, const Partition& partition) const;
  void tell_wait(Partition& partition, bool back_pressure);
  void set_alarm(Partition& partition, Micros alarm_us);
  Task plan_elements(Partition& partition);
  Task plan_retry(const Partition& partition);

  Holdings& holdings_;
  std::set<std::pair<Micros, Place>> alarms_;
};

}  // namespace lowtide::cluster
