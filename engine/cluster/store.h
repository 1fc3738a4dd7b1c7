// Storage as the engine uses it: which table holds what, and calls that outlast storage errors.
#pragma once

#include "lowtide/engine/cluster/work.h"

namespace lowtide::cluster {

inline constexpr TableId kJobTable = 0;
inline constexpr TableId kCommandTable = 1;
inline constexpr TableId kLivesTable = 2;
constexpr TableId shard_table(ShardId shard) { return 3 + shard; }

inline constexpr const char* kDrainCommand = "drain";
inline constexpr const char* kCancelCommand = "cancel";
inline constexpr const char* kRescaleCommand = "rescale";

/// A node's runtime and event sink.
struct Node {
  Runtime& runtime;
  EventSink& events;

  void emit(const Event& event) const { events.emit(runtime.self(), event); }
  void mark(std::string_view name) const { events.mark(runtime.self(), name); }
  void reach(RarePath path) const { emit(event::RarePathReached{path}); }
};

Blob number_blob(std::uint64_t value);
std::uint64_t blob_number(const Blob& blob);

/// Each of these tries until it succeeds. `write` is for rows that are safe to write twice.
std::vector<Row> scan_table(Node node, TableId table);
Blob read_row(Node node, TableId table, const Bytes& key);
void write_row(Node node, Row row);

/// The commits of one writer to one table, each guarded by a head row that counts them.
///
/// The guard makes a retry after an unknown outcome harmless, and lets anyone fence the writer by
/// overwriting the head.
class Journal {
 public:
  /// `head` is the head row's present value; null in a new table.
  Journal(Node node, TableId table, Blob head);

  /// The row that gives a table to a new epoch.
  static Row fence(TableId table, Epoch epoch);

  Epoch epoch() const { return epoch_; }

  void put(Bytes&& key, Blob value) {
    Row& row = writes_.emplace_back();
    row.table = table_;
    row.key = std::move(key);
    row.value = std::move(value);
  }
  void erase(Bytes&& key) { put(std::move(key), nullptr); }
  void write(Row row) { writes_.push_back(std::move(row)); }
  /// Emits the event at the instant that the next commit applies.
  template <typename Kind>
  void note(Kind&& event) {
    events_.emplace_back(std::forward<Kind>(event));
  }

  /// Commits all since the last commit. False if the writer is fenced, and so must forget all it
  /// knows of the table.
  [[nodiscard]] bool commit();

 private:
  Node node_;
  TableId table_;
  Blob head_;
  Epoch epoch_ = 0;
  std::uint64_t commits_ = 0;
  std::vector<Row> writes_;
  std::vector<Event> events_;
};

}  // namespace lowtide::cluster
