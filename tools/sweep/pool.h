// Numbered pieces of work, done in forked processes and handed back in order. So what the caller
// sees depends neither on the number of processes nor on their speed.
#pragma once

#include <functional>

#include "lowtide/engine/seam/types.h"

namespace lowtide::tools {

struct Reply {
  Bytes bytes{};
  std::string crash{};  ///< If not empty, how the process died of this piece. Others go on.
};

struct Batch {
  std::uint64_t count = 0;
  /// Runs in a forked process, whose output is discarded.
  std::function<Bytes(std::uint64_t index)> work{};
  /// Gets the replies from index 0 on. Returns false to abandon the rest.
  std::function<bool(std::uint64_t index, const Reply&)> take{};
  /// Asked at least ten times a second. Returns false to abandon the rest.
  std::function<bool()> go_on = [] { return true; };
};

void run_in_processes(const Batch& batch, std::uint32_t processes);

/// The cores that this process may run on.
std::uint32_t usable_cores();

}  // namespace lowtide::tools
