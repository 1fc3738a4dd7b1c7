// When a combine may merge a bundle's values before the shuffle.
#pragma once

#include "lowtide/engine/seam/runtime.h"
#include "lowtide/engine/windowing/strategy.h"

namespace lowtide {

inline constexpr ChoiceSite kLiftingSite("combiner-lifting");

/// Under any trigger but the default, or with late panes, the number of records decides what fires.
/// `keeps_timestamps` says whether a merged record has the timestamp that its pane would take from
/// its parts.
inline bool may_precombine(const WindowingStrategy& strategy, bool keeps_timestamps) {
  return strategy.trigger.kind == Trigger::Kind::kDefault && strategy.allowed_lateness_ms == 0 &&
         (keeps_timestamps || strategy.output_time == OutputTime::kEndOfWindow);
}

}  // namespace lowtide
