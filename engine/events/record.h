// One element in one window. The engine never looks inside a key or a value.
#pragma once

#include "lowtide/engine/events/time.h"

namespace lowtide {

/// Numbered as Beam's PaneInfo numbers them.
enum class PaneTiming : std::uint8_t { kEarly, kOnTime, kLate, kUnknown };

struct Pane {
  PaneTiming timing = PaneTiming::kUnknown;
  bool first = true;
  bool last = true;
  std::int64_t index = 0;
  std::int64_t nonspeculative_index = 0;  ///< -1 in an early pane.

  friend auto operator<=>(const Pane&, const Pane&) = default;
};

struct Record {
  Bytes key{};
  Bytes value{};
  Timestamp timestamp = kMinusInfinity;
  Window window{};
  Pane pane{};

  friend auto operator<=>(const Record&, const Record&) = default;
};

}  // namespace lowtide
