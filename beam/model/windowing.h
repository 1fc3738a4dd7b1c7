// A collection's windowing strategy as the proto gives it, and what a grouping makes of it.
#pragma once

#include <optional>

#include "lowtide/engine/windowing/strategy.h"

namespace lowtide::beam {

/// The SDK assigns the windows, so all that matters of a WindowFn is how it merges.
struct Windowing {
  Trigger trigger{};
  bool accumulating = false;
  Millis allowed_lateness_ms = 0;
  OutputTime output_time = OutputTime::kEndOfWindow;
  bool global = true;
  bool merging = false;
  std::optional<Millis> session_gap_ms{};  ///< Other merging windows are merged by the adapter.
  bool empty_on_time_pane = true;
  bool empty_closing_pane = false;
};

/// One of the proto's changes to the time at which a processing-time trigger's first element came.
struct TimestampTransform {
  Millis delay_ms = 0;
  Millis align_period_ms = 0;
  Millis align_offset_ms = 0;
};

/// Applies them in order. Throws UnsupportedError if more than one aligns.
Trigger after_processing_time(const std::vector<TimestampTransform>& transforms);

/// Whether a pane may come before the watermark has passed its window.
bool fires_early(const Trigger& trigger);

/// With `as_asked`, the empty panes are those that the proto asks for. Otherwise they are those
/// that Beam's local Python runners give.
WindowingStrategy strategy_of(const Windowing& windowing, bool as_asked);

}  // namespace lowtide::beam
