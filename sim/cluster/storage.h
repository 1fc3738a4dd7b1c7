// The cluster's durable tables, and what it costs a task to use them.
//
// A commit lets others run both before and after it applies, so that a crash can land on either
// side. The tables are hashed; a scan sorts, so that no task sees their order.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "lowtide/engine/seam/packed.h"
#include "lowtide/sim/faults/injector.h"
#include "lowtide/sim/kernel/kernel.h"

namespace lowtide::sim {

class Storage {
 public:
  Storage(const Progress& progress, Kernel& kernel, Injector& injector)
      : progress_(progress), kernel_(kernel), injector_(injector) {}

  // These three block the running task, which is on `node`.
  CommitStatus commit(NodeId node, const Transaction& transaction);
  std::optional<Row> read(NodeId node, TableId table, const Bytes& key);
  std::optional<std::vector<Row>> scan(NodeId node, TableId table);

  void write(const std::vector<Row>& writes);
  void clear() { tables_.clear(); }

 private:
  /// A row is in one of the two. Once a table is large, its short rows go to `packed`.
  struct Table {
    void put(const Bytes& key, const Blob& value);
    void erase(const Bytes& key);

    absl::flat_hash_map<Bytes, Blob> shared;
    PackedTable<std::monostate> packed;
  };

  void let_others_run();
  void wait_for_write(NodeId node, const Transaction& transaction);
  CommitStatus attempt(NodeId node, const Transaction& transaction);
  bool apply(const Transaction& transaction);
  Blob find(TableId table, const Bytes& key) const;

  const Progress& progress_;
  Kernel& kernel_;
  Injector& injector_;
  std::vector<Table> tables_;
};

}  // namespace lowtide::sim
