// Moves batches between shards exactly once: the sender repeats, and the receiver remembers.
#pragma once

#include "lowtide/engine/cluster/reporter.h"

namespace lowtide::cluster {

class Shuffle {
 public:
  Shuffle(Holdings& holdings, Reporter& reporter) : holdings_(holdings), reporter_(reporter) {}

  /// Sends a message of the shard's outbox, which must be committed.
  void send(Shard& shard, Shard::Outbox::iterator message);
  /// Sends the shard's whole outbox, or all that is for shards with a new owner.
  void send_all(Shard& shard);
  void follow(const Assignment& former);
  void resend_overdue();
  Micros deadline_us() const { return resend_us_; }
  void take(const Receipt& receipt);

  /// Keeps a Delivery for `store_arrivals`.
  void take(Envelope delivery) { arrivals_.push_back(std::move(delivery)); }
  /// Commits the deliveries taken so far, with one commit for each shard.
  void store_arrivals();
  /// Lets in the arrivals that the coordinator now knows of.
  void admit();
  /// Sends the receipts that were kept back, if the partition's queue has room again.
  void release_receipts(Partition& partition);

 private:
  void transmit(Shard& shard, Shard::Outbox::iterator message);
  void store(Shard& shard, NodeId sender, const Delivery& delivery, bool& changed);

  Holdings& holdings_;
  Reporter& reporter_;
  std::vector<Envelope> arrivals_;
  Micros resend_us_ = kForever;
};

}  // namespace lowtide::cluster
