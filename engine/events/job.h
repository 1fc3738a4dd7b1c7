// A job as plain data: all that analysis knows about what is being run.
#pragma once

#include <vector>

#include "lowtide/engine/seam/runtime.h"

namespace lowtide {

/// Stages are numbered from 0, each after all that it reads from.
using StageId = std::uint32_t;
using ShardId = std::uint32_t;
/// Counts the owners of a shard, or the lives of the coordinator, from 1.
using Epoch = std::uint32_t;

/// The coordinator is node 0 and the workers are nodes 1 to N.
inline constexpr NodeId kCoordinator = 0;

enum class StageKind : std::uint8_t {
  kStateless,
  kSplittable,  ///< One restriction to a bundle; it may leave residuals. Every source is one.
  kStateful,    ///< Keyed, with the user's state and timers.
  kGrouping,    ///< Keyed; every record ends up in a pane or is dropped for a reason.
};

struct StageInfo {
  /// The user's name for the transform that owns this stage's holds.
  std::string label{};
  /// The names of all the transforms fused into the stage, if there are several.
  std::vector<std::string> members{};
  StageKind kind = StageKind::kStateless;
  bool bounded = true;        ///< Whether its output is declared to end.
  bool global_window = true;  ///< Whether its output is in the global window.
  bool assertion = false;     ///< Whether a check of the user's runs when its input completes.
  bool scripted = false;      ///< Whether it is a test script, which sets processing time.
  std::vector<StageId> inputs{};
  std::vector<StageId> side_inputs{};
  /// The entity of the choices that are about this stage: the `transform_key` of its label or of a
  /// member. If it is 0, the entity is the stage's number.
  std::uint32_t choice_key = 0;
};

/// Names a transform in a choice, however it is fused. It is never a stage's number.
constexpr std::uint32_t transform_key(std::string_view name) {
  const std::uint64_t hash = ChoiceSite(name).hash;
  return static_cast<std::uint32_t>(hash ^ hash >> 32U) | 1U << 31U;
}

/// The most stages times shards that a job may have.
inline constexpr std::uint64_t kMostPlaces = 1U << 22U;

enum class Mode : std::uint8_t { kStreaming, kBatch };

/// What becomes of processing-time timers once their stage's input is at +inf.
enum class EndTimers : std::uint8_t { kWait, kFire, kDiscard };

enum class RetryPolicy : std::uint8_t {
  kFourAttempts,
  kForever,  ///< A failed assertion still ends the job.
};

struct JobOptions {
  std::uint32_t workers = 4;
  std::uint32_t spare_workers = 0;  ///< Idle until a rescale asks for them.
  std::uint32_t shards = 0;         ///< 0 means one for each worker, spare or not.
  Mode mode = Mode::kStreaming;
  EndTimers end_timers = EndTimers::kWait;
  RetryPolicy retries = RetryPolicy::kFourAttempts;
  /// If not empty, the job ends once these stages' outputs are at +inf.
  std::vector<StageId> until{};
  /// Records that may wait for one stage on one shard before its producers are held back.
  std::uint32_t queue_records = 10000;
  /// The silence after which a worker that owes an answer loses its shards.
  Micros silence_us = 2 * kSecond;
  /// Whether it starts from what an earlier run left in storage. Only analysis looks at this.
  bool resumed = false;

  std::uint32_t all_workers() const { return workers + spare_workers; }
  std::uint32_t shard_count() const { return shards != 0 ? shards : all_workers(); }
};

enum class JobState : std::uint8_t {
  kRunning,
  kDraining,
  kStopping,  ///< The end is decided, and the workers are being told.
  kDone,
  kDrained,
  kReached,  ///< The collections in `until` are complete.
  kCancelled,
  kFailed,
};

constexpr bool has_ended(JobState state) { return state >= JobState::kDone; }

}  // namespace lowtide
