#include "lowtide/beam/model/windowing.h"

#include "lowtide/engine/events/errors.h"

namespace lowtide::beam {
namespace {

bool waits_for_watermark(const Trigger& trigger) {
  return trigger.kind == Trigger::Kind::kDefault ||
         trigger.kind == Trigger::Kind::kAfterWatermark ||
         std::ranges::any_of(trigger.children, waits_for_watermark);
}

}  // namespace

Trigger after_processing_time(const std::vector<TimestampTransform>& transforms) {
  Trigger trigger{.kind = Trigger::Kind::kAfterProcessingTime};
  for (const TimestampTransform& transform : transforms) {
    // The engine delays and then aligns. A delay that follows the alignment moves its offset too.
    trigger.delay_ms += transform.delay_ms;
    if (trigger.align_period_ms != 0) trigger.align_offset_ms += transform.delay_ms;
    if (transform.align_period_ms == 0) continue;
    if (trigger.align_period_ms != 0) {
      throw UnsupportedError("a processing-time trigger that is aligned twice is not supported");
    }
    trigger.align_period_ms = transform.align_period_ms;
    trigger.align_offset_ms = transform.align_offset_ms;
  }
  return trigger;
}

bool fires_early(const Trigger& trigger) {
  if (trigger.kind == Trigger::Kind::kAfterWatermark) {
    return trigger.children.at(0).kind != Trigger::Kind::kNever;
  }
  return trigger.kind != Trigger::Kind::kDefault && trigger.kind != Trigger::Kind::kNever;
}

WindowingStrategy strategy_of(const Windowing& windowing, bool as_asked) {
  return {.windows = windowing.session_gap_ms ? session_windows(*windowing.session_gap_ms)
                                              : global_windows(),
          .trigger = windowing.trigger,
          .accumulation =
              windowing.accumulating ? Accumulation::kAccumulating : Accumulation::kDiscarding,
          .allowed_lateness_ms = windowing.allowed_lateness_ms,
          .output_time = windowing.output_time,
          .fire_empty_on_time_pane =
              windowing.empty_on_time_pane && (as_asked || waits_for_watermark(windowing.trigger)),
          .fire_empty_closing_pane = windowing.empty_closing_pane && as_asked};
}

}  // namespace lowtide::beam
