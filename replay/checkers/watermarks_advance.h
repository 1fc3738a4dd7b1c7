// Watermarks never go back.
#pragma once

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

struct WatermarksAdvance {
  static void on(const event::WatermarkMoved& moved, const Inspection& in) {
    const Timestamp before = in.state.stage(moved.stage).at(moved.edge).value;
    if (moved.value >= before) return;
    in.flag(moved.stage, cause::kWatermarkWentBack,
            fmt::format("its {} watermark went back from {} to {}", name_of(moved.edge),
                        format_timestamp(before), format_timestamp(moved.value)));
  }
};

}  // namespace lowtide::replay
