// When a grouping emits, and what: Beam's windowing strategy as plain data.
#pragma once

#include "lowtide/engine/windowing/window_fn.h"

namespace lowtide {

struct Trigger {
  enum class Kind : std::uint8_t {
    kDefault,
    kAlways,
    kNever,
    kAfterWatermark,  ///< Two children, early and late; kNever where there is none.
    kAfterCount,
    kAfterProcessingTime,
    kRepeatedly,  ///< One child.
    kAfterAny,
    kAfterAll,
    kAfterEach,
    kOrFinally,  ///< Two children: the main trigger and the one that ends it.
  };

  Kind kind = Kind::kDefault;
  std::vector<Trigger> children{};
  std::int64_t count = 0;
  /// kAfterProcessingTime: the first record's arrival plus the delay, then rounded up to the offset
  /// plus a multiple of the period if there is one.
  Millis delay_ms = 0;
  Millis align_period_ms = 0;
  Millis align_offset_ms = 0;
};

enum class Accumulation : std::uint8_t { kDiscarding, kAccumulating };
enum class OutputTime : std::uint8_t { kEndOfWindow, kEarliest, kLatest };

struct WindowingStrategy {
  WindowFnPtr windows = global_windows();
  Trigger trigger{};
  Accumulation accumulation = Accumulation::kDiscarding;
  Millis allowed_lateness_ms = 0;
  OutputTime output_time = OutputTime::kEndOfWindow;
  bool fire_empty_on_time_pane = true;
  bool fire_empty_closing_pane = false;
};

}  // namespace lowtide
