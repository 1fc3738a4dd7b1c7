// Durable tables that every node can reach. A transaction applies whole or not at all.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lowtide/engine/seam/types.h"

namespace lowtide {

/// Tables are numbered densely from 0 and exist without being created.
using TableId = std::uint32_t;

struct Row {
  TableId table = 0;
  Bytes key;
  Blob value;  ///< Null for a row that is absent, or is to be erased.
};

struct Transaction {
  /// The transaction applies only if this row holds exactly these bytes.
  std::optional<Row> guard;
  std::vector<Row> writes;  ///< Applied in order.
  /// Called at the instant the transaction applies, before any node can see its effects, even if
  /// the caller never learns of it. It must not block.
  std::function<void()> on_applied;
};

enum class CommitStatus : std::uint8_t {
  kApplied,
  kRefused,  ///< The guard did not hold.
  kFailed,   ///< Not applied; worth another try.
  kUnknown,  ///< Applied or not, but it will not apply later.
};

}  // namespace lowtide
