// What a worker knows of the job, and what that lets each of its places do.
//
// Watermarks here may lag the coordinator's, but never lead them and never go back.
#pragma once

#include "lowtide/engine/cluster/job.h"
#include "lowtide/engine/cluster/partition.h"

namespace lowtide::cluster {

class View {
 public:
  explicit View(const Job& job)
      : input(job.graph().size(), kMinusInfinity),
        output(job.graph().size(), kMinusInfinity),
        job_(job) {}

  /// Processing time, which a test script sets for as long as it runs.
  Micros processing_us() const { return script_clock_us.value_or(now_us); }

  /// The latest `due_time` of a timer that may fire now.
  Timestamp timer_horizon(StageId stage, TimeDomain domain) const;
  bool timer_due(Partition& partition, TimeDomain domain) const;
  /// Whether all that is left of the partition's timers is to be thrown away.
  bool discards_timers(const Partition& partition) const;
  /// A split that may run now, or kNoWork.
  WorkId due_split(const Partition& partition) const;
  bool has_work(Partition& partition) const;
  /// When, on this node's clock, a partition without work comes to have some.
  Micros next_work_us(const Partition& partition) const;
  /// The first side input that is not ready for these elements, if there is one.
  std::optional<std::uint32_t> missing_side_input(const Partition& partition,
                                                  const Blocked& blocked) const;
  PlaceReport describe(Partition& partition) const;

  Micros now_us = 0;  ///< This node's clock, as last read.
  std::vector<Timestamp> input;
  std::vector<Timestamp> output;
  std::shared_ptr<const Assignment> assignment;
  bool draining = false;
  std::optional<Micros> script_clock_us;
  std::uint32_t script_turn = 0;

 private:
  const Job& job_;
};

}  // namespace lowtide::cluster
