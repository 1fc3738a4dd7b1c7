#include "lowtide/replay/checkers/on_time_work.h"

namespace lowtide::replay {

void OnTimeWork::open(Floor own, Timestamp inherited) {
  own.time = std::max(own.time, inherited);
  const auto [entry, added] = by_work_.try_emplace(own.work);
  if (added) entry->second = floors_.insert(own).first;
}

void OnTimeWork::open_from(const Floor& own, WorkId message) {
  open(own, message == kNoWork ? commit_floor_ : close(message));
  if (message == kNoWork) opened_.push_back(own);
}

void OnTimeWork::on(const event::SplitEnded& ended, const Inspection& /*in*/) {
  consume(ended.work);
  // A commit may tell of a split's output before it tells which split that was.
  for (const Floor& own : opened_) {
    close(own.work);
    open(own, commit_floor_);
  }
  opened_.clear();
}

Timestamp OnTimeWork::close(WorkId work) {
  const auto entry = by_work_.find(work);
  if (entry == by_work_.end()) return kPlusInfinity;
  const Timestamp floor = entry->second->time;
  floors_.erase(entry->second);
  by_work_.erase(entry);
  return floor;
}

void OnTimeWork::on(const event::WatermarkMoved& moved, const Inspection& in) {
  if (overtaken_) return;
  constexpr Timestamp kLowest = std::numeric_limits<Timestamp>::min();
  const auto lowest = floors_.lower_bound({moved.stage, moved.edge, kLowest, kNoWork});
  if (lowest == floors_.end()) return;
  const auto& [stage, edge, floor, id] = *lowest;
  if (stage != moved.stage || edge != moved.edge || floor >= moved.value) return;
  if (const Work* work = in.state.find(id)) overtaken_ = Overtaken{in.now, moved, *work};
}

void OnTimeWork::at_end(const Inspection& in) const {
  if (!overtaken_) return;
  const auto& [stamp, moved, work] = *overtaken_;
  const bool lingers = work.as<OpenTimer>() != nullptr || work.as<OpenSplit>() != nullptr;
  const char* cause = cause::kPrematureWatermark;
  if (lingers && moved.value >= kPlusInfinity) cause = cause::kPendingWorkDropped;
  const PlaceState& place = in.state.place(work.place);
  const bool skipped =
      place.bundle_vanished || (place.bundle_open && in.state.find(work.id) != nullptr);
  if (skipped) {
    cause = cause::kFinalCommitSkipped;
  }
  Inspection{in.state, stamp, in.violations}.flag(
      moved.stage, cause,
      fmt::format("its {} watermark moved to {}, past the hold at {} of {}{}", name_of(moved.edge),
                  format_timestamp(moved.value), format_timestamp(work.hold),
                  describe(work, in.state), skipped ? ", whose bundle never committed" : ""));
}

}  // namespace lowtide::replay
