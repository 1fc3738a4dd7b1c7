// A source that follows a script, one turn at a time, each once nothing else in the job can run.
#pragma once

#include "lowtide/engine/model/processor.h"

namespace lowtide {

/// In this order: processing time passes, the records are added, the watermark moves.
struct StreamTurn {
  Micros wait_us = 0;
  std::vector<Record> add{};
  Timestamp watermark = kMinusInfinity;
};

/// For a stage that is kSplittable and `scripted`. It ends after the last turn, or at a drain.
ProcessorFactory test_stream(std::vector<StreamTurn> script);

/// One turn of a stage that plays a script. Stages that play together take their turns in step.
struct ScriptStep {
  std::vector<Record> add{};
  Timestamp watermark = kMinusInfinity;
  Micros clock_us = 0;  ///< From the moment that this step commits.
};

/// Defers the rest of the script, and gives the records that the caller is to emit in this turn.
std::span<const Record> play_turn(Bundle& bundle, const std::vector<ScriptStep>& script);

}  // namespace lowtide
