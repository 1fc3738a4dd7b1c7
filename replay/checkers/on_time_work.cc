#include "lowtide/replay/checkers/on_time_work.h"

namespace lowtide::replay {

OnTimeWork::Floors& OnTimeWork::floors_of(StageId stage, event::Edge edge) {
  if (stage >= floors_.size()) floors_.resize(std::size_t{stage} + 1);
  return floors_[stage][static_cast<std::size_t>(edge)];
}

void OnTimeWork::open(const Floor& own, Timestamp inherited) {
  if (inherited > own.time) raised_[own.work] = inherited;
  // No watermark passes +inf.
  if (inherited < kPlusInfinity)
    floors_of(own.stage, own.edge).emplace(std::max(own.time, inherited), own.work);
}

void OnTimeWork::open_from(const Floor& own, WorkId message, const Inspection& in) {
  open(own, message == kNoWork ? commit_floor_ : close(message, in));
  if (message == kNoWork) opened_.push_back(own);
}

void OnTimeWork::on(const event::SplitEnded& ended, const Inspection& in) {
  consume(ended.work, in);
  // A commit may tell of a split's output before it tells which split that was.
  for (const Floor& own : opened_) {
    close(own.work, in);
    open(own, commit_floor_);
  }
  opened_.clear();
}

Timestamp OnTimeWork::close(WorkId id, const Inspection& in) {
  const Work* work = in.state.find(id);
  if (work == nullptr) return kPlusInfinity;
  Timestamp floor = work->hold;
  if (const auto raised = raised_.empty() ? raised_.end() : raised_.find(id);
      raised != raised_.end()) {
    floor = raised->second;
    raised_.erase(raised);
  }
  const bool was_open = floors_of(work->place.stage, work->edge()).erase({floor, id}) != 0;
  return was_open ? floor : kPlusInfinity;
}

void OnTimeWork::on(const event::WatermarkMoved& moved, const Inspection& in) {
  const Floors& floors = floors_of(moved.stage, moved.edge);
  if (overtaken_ || floors.empty() || floors.begin()->first >= moved.value) return;
  if (const Work* work = in.state.find(floors.begin()->second))
    overtaken_ = Overtaken{in.now, moved, *work};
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
