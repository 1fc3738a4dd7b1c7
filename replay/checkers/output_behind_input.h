// A stage's output watermark is at most its input, and that is at most each output it reads.
#pragma once

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

class OutputBehindInput {
 public:
  static void on(const event::WatermarkMoved& moved, const Inspection& in) {
    if (moved.edge == event::Edge::kOutput) {
      const Timestamp input = in.state.stage(moved.stage).input.value;
      if (moved.value > input) flag(moved, "its input", input, in);
      return;
    }
    for (const StageId upstream : in.state.stages()[moved.stage].inputs) {
      const Timestamp output = in.state.stage(upstream).output.value;
      if (moved.value <= output) continue;
      flag(moved, "the output of " + label_of(upstream, in.state.stages()), output, in);
    }
  }

 private:
  static void flag(const event::WatermarkMoved& moved, const std::string& passed, Timestamp at,
                   const Inspection& in) {
    in.flag(moved.stage, cause::kPrematureWatermark,
            fmt::format("its {} watermark moved to {}, past {} at {}", name_of(moved.edge),
                        format_timestamp(moved.value), passed, format_timestamp(at)));
  }
};

}  // namespace lowtide::replay
