// What every checker is given. A checker has an `on(event, inspection)` for each event that it
// cares about, and may have an `at_end(inspection)`.
#pragma once

#include <fmt/format.h>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/checkers/invariants.h"
#include "lowtide/replay/state/work_text.h"
#include "lowtide/replay/text/describe.h"

namespace lowtide::replay {

struct Inspection {
  const RunState& state;  ///< As it was before the event.
  const Stamp& now;
  std::vector<Violation>& violations;

  /// Keeps the first violation of each cause: the later ones mostly follow from it.
  void flag(StageId stage, const char* cause, const std::string& detail) const {
    const auto same = [cause](const Violation& known) { return known.blame.cause == cause; };
    if (std::ranges::any_of(violations, same)) return;
    violations.push_back({now, {state.stages()[stage].label, cause, detail}});
  }
};

/// Whether the job claims to have done all its work.
constexpr bool has_completed(JobState state) {
  return state == JobState::kDone || state == JobState::kDrained;
}

}  // namespace lowtide::replay
