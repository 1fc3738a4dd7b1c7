// A worker's reports to the coordinator: one at a time, each repeated until acknowledged.
#pragma once

#include "lowtide/engine/cluster/holdings.h"

namespace lowtide::cluster {

class Reporter {
 public:
  Reporter(Holdings& holdings, Life life) : holdings_(holdings), life_(life) {}

  /// Takes the acknowledgement from an update. False if a newer update has come before it.
  bool accept(const Update& update);
  /// Asks for a report, and returns the number of the one that will cover all changes so far.
  std::uint64_t request();
  std::uint64_t acked() const { return acked_; }

  /// Sends or resends whatever is due.
  void flush();
  Micros deadline_us() const { return resend_.due_us(); }

 private:
  std::vector<ShardReport> collect();

  Holdings& holdings_;
  Life life_;
  Epoch coordinator_ = 0;
  std::uint64_t seen_version_ = 0;
  std::uint64_t sequence_ = 0;
  std::uint64_t acked_ = 0;
  bool requested_ = true;
  bool failure_sent_ = false;
  MessagePtr outstanding_;
  Backoff resend_;
};

}  // namespace lowtide::cluster
