// Counts the records that state has taken in, and for which nothing has been emitted since.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

class Buffers {
 public:
  void change(const event::BufferChanged& changed);
  /// One for each stage whose output is complete while it holds any.
  std::vector<Blame> warnings(const RunState& state) const;

 private:
  struct Count {
    std::uint64_t records = 0;
    std::map<std::uint64_t, std::uint64_t> by_cell{};
  };
  std::map<std::pair<StageId, std::string>, Count> counts_;
};

}  // namespace lowtide::replay
