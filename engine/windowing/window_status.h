// All that a grouping remembers about one key's window, apart from its values.
//
// Under the default trigger it does not change as records arrive, so it is written once.
#pragma once

#include "lowtide/engine/windowing/trigger_machine.h"

namespace lowtide {

/// In every time below, +inf means that there is none.
struct WindowStatus {
  TriggerState trigger{};
  /// The cells that hold a merging window's values. A merge joins lists, and moves no values.
  std::vector<std::uint64_t> bags{};
  bool has_new_values = false;
  std::uint64_t old_values = 0;  ///< Kept from earlier panes.
  std::int64_t panes = 0;
  std::int64_t nonspeculative_panes = 0;
  Timestamp output_time = kPlusInfinity;  ///< Of the next pane, from its records that were in time.

  // The timers as they are set.
  Timestamp timer_time = kPlusInfinity;
  Timestamp timer_hold = kPlusInfinity;
  Timestamp wake_time = kPlusInfinity;

  Bytes encode() const;
  static WindowStatus decode(std::string_view bytes);
};

}  // namespace lowtide
