// One shard in its owner's memory, kept in step with its table.
//
// Each change is made in memory at once and reaches storage at the next commit. The owner must
// commit before it tells anyone of a change, and must drop the shard if the commit is refused.
#pragma once

#include <boost/container/flat_set.hpp>
#include <deque>

#include "lowtide/engine/cluster/partition.h"
#include "lowtide/engine/cluster/store.h"
#include "lowtide/engine/model/graph.h"

namespace lowtide::cluster {

class Shard {
 public:
  struct Outgoing {
    Batch batch;
    Backoff resend{};
  };
  /// By receiving shard, then in the order sent.
  using Outbox = std::map<std::pair<ShardId, WorkId>, Outgoing>;

  /// An arrival that waits for the coordinator to acknowledge report number `report`. Only then
  /// may the sender let go, and only then is the watermark fresh enough to tell what is late.
  struct Admission {
    std::uint64_t report = 0;
    StageId stage = 0;
    NodeId sender = kNoNode;
    Receipt receipt;
    std::optional<Elements> elements{};
  };

  /// Reads the shard's table. Returns null if it already belongs to a later epoch.
  static std::shared_ptr<Shard> load(Node node, const Graph& graph, ShardId id, ShardId shards,
                                     Epoch epoch);

  Shard(const Graph& graph, ShardId id, ShardId shards, Journal journal);

  ShardId id() const { return id_; }
  Epoch epoch() const { return journal_.epoch(); }
  std::uint64_t work_count() const { return work_count_; }
  Partition& at(StageId stage);
  Partition* find(StageId stage);
  std::map<StageId, Partition>& partitions() { return partitions_; }
  Outbox& outbox() { return outbox_; }

  template <typename Kind>
  void note(Kind&& event) {
    journal_.note(std::forward<Kind>(event));
  }
  [[nodiscard]] bool commit();

  /// The caller puts the result into one of its partition's lists.
  [[nodiscard]] Elements open_elements(Batch batch, WorkId message);
  /// Removes the first of the partition's ready batches.
  void take_elements(Partition& partition);
  void store_side_input(Batch batch, WorkId message);

  Outbox::iterator open_message(Batch&& batch);
  /// Needs no commit: if the message comes back after a crash, its receiver knows it.
  void close_message(Outbox::iterator message);
  /// Remembers the delivery. False if it has been here before.
  bool first_arrival(const Delivery& delivery);

  void set_timer(Partition& partition, const Bytes& cell, Timer&& timer);
  void end_timer(Partition& partition, std::string_view cell, event::TimerEnd end);

  void open_split(Partition& partition, Split&& split, WorkId message);
  void close_split(Partition& partition, WorkId id, event::SplitEnd end);

  /// `cell` is encoded.
  void write_state(Partition& partition, const Bytes& cell, bool clear, Bytes&& appended);
  void expire_state(Partition& partition, const Bytes& cell);

  // The worker's own bookkeeping.
  std::deque<Admission> admissions;
  std::uint64_t first_report = 0;  ///< Nothing runs until this report is acknowledged.
  bool needs_complete_report = true;
  bool lost = false;

 private:
  struct Received {
    WorkId floor = kNoWork;
    boost::container::flat_set<WorkId> ids;
  };

  WorkId next_id() { return work_id(work_count_++, id_, shards_); }
  void restore(const Row& row);
  Outbox::iterator index_message(WorkId id, Batch&& batch);
  static void index_timer(Partition& partition, std::size_t cell_size, WorkId id,
                          std::string_view encoded);
  static void index_split(Partition& partition, WorkId id, Split&& split);

  const Graph& graph_;
  ShardId id_;
  ShardId shards_;
  Journal journal_;
  std::uint64_t work_count_;
  std::uint64_t stored_work_count_;
  std::map<StageId, Partition> partitions_;
  Outbox outbox_;
  std::map<ShardId, Received> received_;
  boost::container::flat_set<ShardId> changed_senders_;
};

/// Writes the impulse of a stage without inputs into a new job's storage.
void write_impulse(Journal& journal, StageId stage, ShardId shards);

}  // namespace lowtide::cluster
