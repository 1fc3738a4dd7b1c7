// One line for each thing that happens in a run.
#pragma once

#include <span>

#include "lowtide/replay/format/entry.h"
#include "lowtide/replay/text/names.h"
#include "lowtide/replay/text/values.h"

namespace lowtide::replay {

/// The stages of the job that an event belongs to, from its JobPlanned. It may be empty.
using Stages = std::span<const StageInfo>;

/// The user's label, made printable, or "stage 3" if it has none.
std::string label_of(StageId stage, Stages stages);

/// "Count: output watermark moves to 1m, held by shard 2".
std::string describe(const Event& event, Stages stages);
/// "fault: crash of worker 2 for 1.5s".
std::string describe(const sim::Decision& decision, Stages stages = {});
std::string describe(const Observation& observation);
/// "step 812 at 1.25s on worker 2".
std::string describe(const Stamp& stamp);
/// Its stamp, and then what happened.
std::string describe(const Entry& entry, Stages stages);
/// "the run ends hang after 812 steps, with digest 00c0ffee00c0ffee".
std::string describe_ending(const Outcome& outcome);

/// The stages that an event is about: at most two, its own first.
std::vector<StageId> stages_of(const Event& event);

}  // namespace lowtide::replay
