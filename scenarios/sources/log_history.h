// A simulated partitioned log: all that is ever added to it, looked at as of the present.
#pragma once

#include "lowtide/engine/sources/partitioned_log.h"
#include "lowtide/scenarios/sources/file_history.h"

namespace lowtide::scenarios {

/// Changes are added in order of time.
class LogHistory {
 public:
  /// From then on it has at least this many partitions.
  void grow(Micros at_us, std::int64_t partitions);
  /// Adds what lies beyond the partition's end so far.
  void extend(Micros at_us, std::int64_t partition, const Fetched& more);
  std::int64_t end_of(std::int64_t partition) const;

  std::int64_t partitions(Micros now_us) const;
  Fetched fetch(Micros now_us, std::int64_t partition, std::int64_t offset) const;

 private:
  struct Partition {
    Micros added_us = 0;
    std::vector<LogRecord> records{};
    std::map<Micros, std::int64_t> ends{};  ///< From each time on.
  };

  std::vector<Partition> partitions_;
};

std::shared_ptr<LogIo> simulated_log(std::shared_ptr<const LogHistory> history, SourceClock clock);

}  // namespace lowtide::scenarios
