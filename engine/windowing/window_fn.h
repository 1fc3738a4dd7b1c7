// How timestamps map to windows, and which windows merge.
#pragma once

#include <vector>

#include "lowtide/engine/events/time.h"

namespace lowtide {

/// Immutable, so that all workers can share one.
class WindowFn {
 public:
  struct Merge {
    std::vector<Window> from;
    Window into;
  };

  virtual ~WindowFn() = default;
  virtual std::vector<Window> assign(Timestamp timestamp) const = 0;
  virtual bool merging() const { return false; }
  /// The merges among one key's open windows, which come sorted. Windows not named stay as they
  /// are.
  virtual std::vector<Merge> merge(const std::vector<Window>& /*windows*/) const { return {}; }
  /// The window of this kind that a main input's window reads as a side input.
  virtual Window side_window(const Window& main) const = 0;
};

using WindowFnPtr = std::shared_ptr<const WindowFn>;

/// Each throws InputError for a size, period or gap that is not positive.
WindowFnPtr global_windows();
WindowFnPtr fixed_windows(Millis size_ms, Millis offset_ms = 0);
WindowFnPtr sliding_windows(Millis size_ms, Millis period_ms, Millis offset_ms = 0);
WindowFnPtr session_windows(Millis gap_ms);

}  // namespace lowtide
