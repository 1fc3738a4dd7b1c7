// The state of a run's current job, rebuilt from its trace. Feed it up to any step and look.
//
// Its size follows the job's pending work, not the length of the run. Events must be such as a
// RecordingReader gives: a JobPlanned first, and only stages, shards and nodes that exist.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_set.h>

#include "lowtide/replay/state/work.h"

namespace lowtide::replay {

struct Watermark {
  Timestamp value = kMinusInfinity;
  Stamp since{};
};

struct PlaceState {
  /// What the coordinator believes. Epoch 0 means that it has heard of no hold here.
  event::HoldsReported report{};
  Stamp reported{};  ///< When that last changed.
  event::PlaceWaiting waiting{};
  Stamp committed{};
  /// Whether the last bundle here has neither committed nor failed, nor lost its worker or shard.
  bool bundle_open = false;
  /// Whether a worker has gone on to another bundle while one here was open and should hold it up.
  bool bundle_vanished = false;
  std::uint64_t failures = 0;  ///< Since the last commit.
  Stamp first_failed{};
  Stamp last_failed{};
  event::BundleFailed failure{};  ///< The last one.
  /// Whether the user's code has run a bundle here to its end, and the runner then lost it. It
  /// stands until the next commit.
  bool lost_after_running = false;
};

struct StageState {
  Watermark input{};
  Watermark output{};
  std::vector<PlaceState> places{};  ///< By shard. It ends with the last one that was heard of.

  const Watermark& at(event::Edge edge) const {
    return edge == event::Edge::kInput ? input : output;
  }
};

struct ShardState {
  NodeId worker = kNoNode;
  Epoch epoch = 0;
  bool loaded = false;
  Stamp since{};
};

struct RunningBundle {
  Place place{};
  Stamp since{};
  std::uint64_t sleeps = 0;  ///< Since it last moved on to another element.
  Micros slept_us = 0;       ///< In all.
  Stamp slept{};             ///< When its last sleep began.
  Micros wakes_us = 0;       ///< When that ends, as a time since the start or kForever.
  std::optional<event::CallBlocked> call{};  ///< Where it sleeps, if its host has said.
};

struct NodeState {
  /// Null if the stage has none here.
  const RunningBundle* bundle(StageId stage) const;

  std::vector<RunningBundle> bundles{};  ///< At most one for each stage, oldest first.
  bool drain_seen = false;               ///< In its current life.
  bool stopped = false;
  std::uint32_t crashes = 0;
  Stamp resent{};  ///< When it last sent a message again.
};

struct Transition {
  Stamp stamp{};
  event::WatermarkMoved moved{};
};

/// Open work, which can be looked up by its id.
struct ById {
  using is_transparent = void;
  static WorkId id_of(WorkId id) { return id; }
  static WorkId id_of(const Work& work) { return work.id; }
  std::size_t operator()(const auto& work) const { return absl::Hash<WorkId>()(id_of(work)); }
  bool operator()(const auto& left, const auto& right) const { return id_of(left) == id_of(right); }
};
using WorkSet = absl::node_hash_set<Work, ById, ById>;

class RunState final : public TraceSink {
 public:
  /// Kept for each stage.
  static constexpr std::size_t kRecentTransitions = 6;

  void begin(const RunSpec& spec) override;
  /// A JobPlanned starts afresh.
  void event(const Stamp& stamp, const Event& event) override;
  void decision(const Stamp& stamp, const sim::Decision& decision) override;

  /// Of the last event or decision.
  const Stamp& now() const { return now_; }
  /// What the clocks read at the start of the run.
  Micros start_us() const { return start_us_; }

  /// Whether a bundle that sleeps holds up all the stages of its worker, as in engine revision 1.
  bool sleeps_hold_up_workers() const { return sleeps_hold_up_workers_; }

  /// Empty before the first job.
  const std::vector<StageInfo>& stages() const { return plan_.stages; }
  const JobOptions& options() const { return plan_.options; }
  const event::JobChanged& job() const { return job_; }
  const Stamp& job_since() const { return job_since_; }
  /// When the job began to drain, if it has.
  const std::optional<Stamp>& drain() const { return drain_; }
  /// A fault that has struck and never ends, if any.
  const std::optional<sim::Fault>& lasting_fault() const { return lasting_fault_; }

  const StageState& stage(StageId id) const { return stages_[id]; }
  const PlaceState& place(Place place) const;
  const ShardState& shard(ShardId id) const;
  const NodeState& node(NodeId id) const;
  /// The last few of a stage, oldest first.
  std::vector<Transition> transitions(StageId id) const;

  /// Null if it is not open.
  const Work* find(WorkId id) const;
  /// By stage, then lowest hold first. It sorts, so do not call it for every event.
  std::vector<const Work*> open_work() const;
  /// The same without sorting. Nothing that decides a run may depend on its order.
  const WorkSet& unordered_work() const { return work_; }

 private:
  struct Applier;

  struct TimerChain {
    std::uint64_t rounds = 0;
    Stamp began{};
    Timestamp due = 0;
  };
  /// What the bundle whose events are arriving has closed, for what it opens to carry on.
  struct Commit {
    std::shared_ptr<const OpenSplit> split{};
    Micros slept_us = 0;
    absl::flat_hash_map<Bytes, TimerChain> fired{};
  };

  Stamp now_{};
  Micros start_us_ = 0;
  bool sleeps_hold_up_workers_ = false;
  event::JobPlanned plan_{};
  event::JobChanged job_{};
  Stamp job_since_{};
  std::optional<Stamp> drain_{};
  std::optional<sim::Fault> lasting_fault_{};
  std::vector<StageState> stages_{};
  std::vector<std::vector<Transition>> transitions_{};
  std::vector<ShardState> shards_{};
  std::vector<NodeState> nodes_{};
  WorkSet work_{};
  /// Of the timers that were set last. A stage often sets a few kinds by turns.
  std::array<std::shared_ptr<const OpenTimer::Shared>, 4> recent_timers_{};
  Commit commit_{};
};

}  // namespace lowtide::replay
