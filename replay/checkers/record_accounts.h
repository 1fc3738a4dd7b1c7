// Each record is accounted for exactly once: in a bundle, in a message, and in a grouping.
#pragma once

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

class RecordAccounts {
 public:
  void on(const event::BundleCommitted& commit, const Inspection& in) {
    settle_commit(in);
    commit_ = {commit, in.now};
    if (in.state.stages()[commit.place.stage].kind == StageKind::kGrouping) {
      groupings_[commit.place.stage].in += commit.consumed;
    }
  }

  void on(const event::ElementsTaken& taken, const Inspection& in) {
    const Work* work = in.state.find(taken.work);
    if (const auto* elements = work != nullptr ? work->as<OpenElements>() : nullptr) {
      commit_.taken += elements->records;
    } else {
      in.flag(commit_.event.place.stage, cause::kRecordsDuplicated,
              "a bundle took records that were no longer queued");
    }
  }

  void on(const event::MessageQueued& queued, const Inspection& /*in*/) {
    commit_.routed += queued.records;
  }

  void on(const event::ElementsQueued& queued, const Inspection& in) {
    if (queued.message != kNoWork) {
      check_delivery(queued.message, queued.place, queued.records, in);
    } else if (!in.state.stages()[queued.place.stage].inputs.empty()) {
      commit_.routed += queued.records;
    }
  }

  void on(const event::SideInputStored& stored, const Inspection& in) {
    if (stored.message != kNoWork) check_delivery(stored.message, stored.place, stored.records, in);
  }

  static void on(const event::SplitQueued& queued, const Inspection& in) {
    if (queued.message != kNoWork) check_delivery(queued.message, queued.place, 0, in);
  }

  static void on(const event::MessageAcked& acked, const Inspection& in) {
    const Work* work = in.state.find(acked.work);
    const auto* message = work != nullptr ? work->as<OpenMessage>() : nullptr;
    if (message == nullptr || message->delivered) return;
    in.flag(work->place.stage, cause::kRecordsLost,
            "it took an acknowledgement for " + describe(*work, in.state));
  }

  void on(const event::PaneFired& pane, const Inspection& /*in*/) {
    groupings_[pane.stage].out += pane.records;
  }
  void on(const event::RecordsDropped& dropped, const Inspection& /*in*/) {
    groupings_[dropped.stage].out += dropped.records;
  }

  void at_end(const Inspection& in) const {
    if (!has_completed(in.state.job().state)) return;
    settle_commit(in);
    for (const auto& [stage, flow] : groupings_) {
      if (in.state.stages()[stage].kind != StageKind::kGrouping) continue;
      compare(stage, flow.in, "entered the grouping", flow.out, "left it or were dropped", in);
    }
  }

 private:
  struct Commit {
    event::BundleCommitted event{};
    Stamp stamp{};
    std::uint64_t taken = 0;
    std::uint64_t routed = 0;
  };
  struct Flow {
    std::uint64_t in = 0;
    std::uint64_t out = 0;
  };

  static void compare(StageId stage, std::uint64_t given, const char* given_how,
                      std::uint64_t found, const char* found_how, const Inspection& in) {
    if (given == found) return;
    in.flag(stage, found < given ? cause::kRecordsLost : cause::kRecordsDuplicated,
            fmt::format("{} {}, but {} {}", format_count(given, "record"), given_how, found,
                        found_how));
  }

  /// Nothing marks the end of a commit's events, so its sums are checked at the next one.
  void settle_commit(const Inspection& in) const {
    const Inspection then{in.state, commit_.stamp, in.violations};
    const event::BundleCommitted& commit = commit_.event;
    const StageId stage = commit.place.stage;
    compare(stage, commit_.taken, "left the queue", commit.consumed, "entered the bundle", then);
    compare(stage, commit.routed, "left a bundle", commit_.routed, "were queued", then);
  }

  static void check_delivery(WorkId id, Place place, std::uint32_t records, const Inspection& in) {
    const Work* work = in.state.find(id);
    const auto* message = work != nullptr ? work->as<OpenMessage>() : nullptr;
    if (message == nullptr || message->delivered) {
      in.flag(place.stage, cause::kRecordsDuplicated, "a message was stored twice");
    } else {
      compare(place.stage, message->records, "were sent", records, "arrived", in);
    }
  }

  Commit commit_;
  std::map<StageId, Flow> groupings_;
};

}  // namespace lowtide::replay
