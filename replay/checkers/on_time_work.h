// No watermark passes pending on-time work.
//
// Late data is legal, and so is a watermark that passes it. Each piece of work therefore has a
// floor: its own hold, or the lowest floor of the work that it came from if that is higher. A
// correct engine never moves a watermark past a floor, however stale its reports are.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>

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
      open_from(own, queued.message);
    }
  }
  void on(const event::MessageQueued& work, const Inspection& /*in*/) {
    open_from(on_output(work), kNoWork);
  }
  void on(const event::TimerSet& work, const Inspection& /*in*/) {
    open(on_output(work), commit_floor_);
  }
  void on(const event::SplitQueued& work, const Inspection& /*in*/) {
    open_from(on_output(work), work.message);
  }

  void on(const event::SideInputStored& stored, const Inspection& /*in*/) { close(stored.message); }
  void on(const event::MessageAcked& acked, const Inspection& /*in*/) { close(acked.work); }
  void on(const event::ElementsTaken& ended, const Inspection& /*in*/) { consume(ended.work); }
  void on(const event::TimerEnded& ended, const Inspection& /*in*/) { consume(ended.work); }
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
    friend auto operator<=>(const Floor&, const Floor&) = default;
  };

  struct Overtaken {
    Stamp stamp;
    event::WatermarkMoved moved;
    Work work;
  };

  template <typename Opened>
  static Floor on_output(const Opened& work) {
    return {work.place.stage, event::Edge::kOutput, work.hold, work.work};
  }

  void open(Floor own, Timestamp inherited);
  /// Opens work that a message brought or, without one, that the last commit made.
  void open_from(const Floor& own, WorkId message);
  /// Returns the work's floor.
  Timestamp close(WorkId work);
  void consume(WorkId work) { commit_floor_ = std::min(commit_floor_, close(work)); }

  std::set<Floor> floors_;
  absl::flat_hash_map<WorkId, std::set<Floor>::const_iterator> by_work_;
  std::vector<Floor> opened_;  ///< By the last commit, each at its own hold.
  Timestamp commit_floor_ = kPlusInfinity;
  std::optional<Overtaken> overtaken_;
};

}  // namespace lowtide::replay
