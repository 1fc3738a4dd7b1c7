// Each window of each key has at most one on-time pane.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <utility>

#include "lowtide/replay/checkers/inspection.h"
#include "lowtide/replay/state/cell_hash.h"

namespace lowtide::replay {

class OneOnTimePane {
 public:
  void on(const event::PaneFired& pane, const Inspection& in) {
    if (pane.pane.timing != PaneTiming::kOnTime) return;
    const std::uint64_t window = cell_hash({pane.stage, 0}, pane.key, pane.window, {});
    if (older_.contains(window) || !newer_.insert(window).second) {
      in.flag(pane.stage, cause::kSecondOnTimePane,
              fmt::format("key '{}' had a second on-time pane in window {}", printable(pane.key),
                          format_window(pane.window)));
    }
    if (newer_.size() == kRemembered) older_ = std::exchange(newer_, {});
  }

 private:
  /// No event says that a window has expired, so memory is kept flat by forgetting the oldest.
  static constexpr std::size_t kRemembered = 1 << 18;

  absl::flat_hash_set<std::uint64_t> newer_;
  absl::flat_hash_set<std::uint64_t> older_;
};

}  // namespace lowtide::replay
