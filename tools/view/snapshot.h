// What the page shows of one stage at one step.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::tools {

struct ShownHold {
  Timestamp hold = kMinusInfinity;
  bool binding = false;  ///< Whether the watermark that it holds has caught up with it.
  std::string owner{};
  std::string place{};
  sim::Step since = 0;
  friend bool operator==(const ShownHold&, const ShownHold&) = default;
};

struct StageSnapshot {
  Timestamp input = kMinusInfinity;
  Timestamp output = kMinusInfinity;
  std::uint64_t pending = 0;       ///< Pieces of open work.
  std::vector<ShownHold> holds{};  ///< The lowest few of them.
  std::uint64_t more = 0;          ///< Those not among the few.
  std::string trouble{};           ///< Why its work does not run, if there is a reason.
  friend bool operator==(const StageSnapshot&, const StageSnapshot&) = default;
};

/// By stage. It takes time in proportion to the open work.
std::vector<StageSnapshot> snapshot_stages(const replay::RunState& state);

}  // namespace lowtide::tools
