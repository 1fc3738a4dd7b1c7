// No watermark passes pending on-time work.
//
// Late data is legal, and so is a watermark that passes it. Each piece of work therefore has a
// floor: its own hold, or the lowest floor of the work that it came from if that is higher. A
// correct engine never moves a watermark past a floor, however stale its reports are.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

class OnTimeWork {
 public:
  void on(const event::BundleCommitted& /*commit*/, const Inspection& /*in*/) {
    commit_floor_ = kPlusInfinity;
    opened_.clear();
  }

  void on(const event::ElementsQueued& queued, const Inspection& in) {
    const Floor own{queued.place.stage, event::Edge::kInput, queued.hold, queued.work};
    if (in.state.stages()[queued.place.stage].inputs.empty()) {
      open(own, kMinusInfinity);
    } else {
      open_from(own, queued.message, in);
    }
  }
  void on(const event::MessageQueued& work, const Inspection& in) {
    open_from(on_output(work), kNoWork, in);
  }
  void on(const event::TimerSet& work, const Inspection& /*in*/) {
    open(on_output(work), commit_floor_);
  }
  void on(const event::SplitQueued& work, const Inspection& in) {
    open_from(on_output(work), work.message, in);
  }

  void on(const event::SideInputStored& stored, const Inspection& in) { close(stored.message, in); }
  void on(const event::MessageAcked& acked, const Inspection& in) { close(acked.work, in); }
  void on(const event::ElementsTaken& ended, const Inspection& in) { consume(ended.work, in); }
  void on(const event::TimerEnded& ended, const Inspection& in) { consume(ended.work, in); }
  void on(const event::SplitEnded& ended, const Inspection& in);

  void on(const event::WatermarkMoved& moved, const Inspection& in);

  bool broken() const { return overtaken_.has_value(); }
  /// Flags the first work that was passed. What has become of it since decides the cause.
  void at_end(const Inspection& in) const;

 private:
  struct Floor {
    StageId stage;
    event::Edge edge;
    Timestamp time;
    WorkId work;
  };
  /// Of one watermark, the lowest first.
  using Floors = absl::btree_set<std::pair<Timestamp, WorkId>>;

  struct Overtaken {
    Stamp stamp;
    event::WatermarkMoved moved;
    Work work;
  };

  template <typename Opened>
  static Floor on_output(const Opened& work) {
    return {work.place.stage, event::Edge::kOutput, work.hold, work.work};
  }

  Floors& floors_of(StageId stage, event::Edge edge);
  void open(const Floor& own, Timestamp inherited);
  /// Opens work that a message brought or, without one, that the last commit made.
  void open_from(const Floor& own, WorkId message, const Inspection& in);
  /// Returns the work's floor.
  Timestamp close(WorkId id, const Inspection& in);
  void consume(WorkId id, const Inspection& in) {
    commit_floor_ = std::min(commit_floor_, close(id, in));
  }

  std::vector<std::array<Floors, 2>> floors_;      ///< By stage and edge.
  absl::flat_hash_map<WorkId, Timestamp> raised_;  ///< The floors that are above their holds.
  std::vector<Floor> opened_;                      ///< By the last commit, each at its own hold.
  Timestamp commit_floor_ = kPlusInfinity;
  std::optional<Overtaken> overtaken_;
};

}  // namespace lowtide::replay
