// Runs one bundle through its stage's processor, and commits it or arranges its retry.
#pragma once

#include "lowtide/engine/cluster/holdings.h"
#include "lowtide/engine/cluster/running_bundle.h"
#include "lowtide/engine/cluster/shuffle.h"

namespace lowtide::cluster {

class Executor {
 public:
  Executor(Holdings& holdings, Shuffle& shuffle) : holdings_(holdings), shuffle_(shuffle) {}

  /// The caller shares ownership of the shard, which may be lost meanwhile.
  void run(Shard& shard, Partition& partition, const Task& task,
           const RunningBundle::Sleeper& sleeper);
  void discard_timers(Shard& shard, Partition& partition);
  void close_processors();

 private:
  std::optional<event::BundleFailed> attempt(RunningBundle& bundle);
  void fail(Partition& partition, const Task& task, const event::BundleFailed& failed);
  void follow_up(Shard& shard, Partition& partition, const RunningBundle::Sequel& sequel);
  void close_processor(StageId stage);

  Holdings& holdings_;
  Shuffle& shuffle_;
  std::map<StageId, std::unique_ptr<Processor>> processors_;
};

}  // namespace lowtide::cluster
