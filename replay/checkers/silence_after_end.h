// A stage emits nothing once its output watermark is at +inf.
#pragma once

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

struct SilenceAfterEnd {
  static void on(const event::BundleCommitted& commit, const Inspection& in) {
    const Watermark& output = in.state.stage(commit.place.stage).output;
    if (commit.emitted == 0 || output.value < kPlusInfinity) return;
    in.flag(commit.place.stage, cause::kOutputAfterEnd,
            fmt::format("it emitted {} after its output reached +inf at step {}",
                        format_count(commit.emitted, "record"), output.since.step));
  }
};

}  // namespace lowtide::replay
