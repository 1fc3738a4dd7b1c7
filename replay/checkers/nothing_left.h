// A job that ends DONE or DRAINED has nothing pending, and every output at +inf.
#pragma once

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

/// The cause, if the job has moved on from `work` for good.
inline const char* abandonment_cause(const Work& work, const RunState& state) {
  const PlaceState& place = state.place(work.place);
  if (place.bundle_open || place.bundle_vanished) return cause::kFinalCommitSkipped;
  const bool in_transit = work.as<OpenElements>() != nullptr || work.as<OpenMessage>() != nullptr;
  return in_transit ? cause::kPrematureWatermark : cause::kPendingWorkDropped;
}

struct NothingLeft {
  static void at_end(const Inspection& in) {
    if (!has_completed(in.state.job().state)) return;
    for (const Work* work : in.state.open_work()) {
      const auto* message = work->as<OpenMessage>();
      if (message != nullptr && message->delivered) continue;
      in.flag(work->place.stage, abandonment_cause(*work, in.state),
              "the job ended with work left: " + describe(*work, in.state));
      return;
    }
    for (StageId stage = 0; stage < in.state.stages().size(); ++stage) {
      const Timestamp output = in.state.stage(stage).output.value;
      if (output >= kPlusInfinity) continue;
      in.flag(stage, cause::kPendingWorkDropped,
              "the job ended with its output at " + format_timestamp(output));
    }
  }
};

}  // namespace lowtide::replay
