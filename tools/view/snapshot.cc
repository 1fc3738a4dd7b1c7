#include "lowtide/tools/view/snapshot.h"

#include <fmt/core.h>

#include "lowtide/replay/state/work_text.h"
#include "lowtide/replay/text/describe.h"

namespace lowtide::tools {
namespace {

constexpr std::size_t kHoldsShownPerStage = 4;

void keep_if_among_lowest(std::vector<const replay::Work*>& lowest, const replay::Work& work) {
  const auto lower = [](const replay::Work* a, const replay::Work* b) {
    return std::tie(a->hold, a->id) < std::tie(b->hold, b->id);
  };
  if (lowest.size() == kHoldsShownPerStage) {
    if (!lower(&work, lowest.back())) return;
    lowest.pop_back();
  }
  lowest.insert(std::upper_bound(lowest.begin(), lowest.end(), &work, lower), &work);
}

std::string trouble_in(const replay::StageState& stage, const replay::RunState& state) {
  for (const replay::PlaceState& place : stage.places) {
    if (place.failures > 0) {
      return fmt::format("{} in a row. {}", replay::format_count(place.failures, "failure"),
                         replay::describe(Event(place.failure), state.stages()));
    }
    if (place.waiting.wait == event::Wait::kBackPressure) return "held back by a full queue";
    if (place.waiting.wait == event::Wait::kSideInput) {
      return fmt::format("waits for side input {} in window {}",
                         replay::label_of(place.waiting.side_stage, state.stages()),
                         replay::format_window(place.waiting.side_window));
    }
  }
  return "";
}

/// The coordinator goes by reports. One that holds a watermark with no work behind it is either
/// about to be replaced, or the cause of a hang.
std::optional<ShownHold> ownerless_hold(const replay::StageState& stage, Timestamp lowest_owned,
                                        const replay::RunState& state) {
  for (const replay::PlaceState& place : stage.places) {
    const event::HoldsReported& report = place.report;
    const bool holds_input = report.input_hold <= stage.input.value;
    const Timestamp hold =
        std::min(holds_input ? report.input_hold : kPlusInfinity, report.output_hold);
    if (report.epoch == 0 || hold > stage.output.value || hold >= lowest_owned) continue;
    return ShownHold{hold, true, "none but the shard's last report",
                     describe_shard(report.place.shard, state), place.reported.step};
  }
  return std::nullopt;
}

}  // namespace

std::vector<StageSnapshot> snapshot_stages(const replay::RunState& state) {
  std::vector<StageSnapshot> snapshots(state.stages().size());
  std::vector<std::vector<const replay::Work*>> lowest(snapshots.size());
  for (const auto& work : state.unordered_work()) {
    ++snapshots[work.place.stage].pending;
    keep_if_among_lowest(lowest[work.place.stage], work);
  }
  for (StageId id = 0; id < snapshots.size(); ++id) {
    const replay::StageState& stage = state.stage(id);
    StageSnapshot& snapshot = snapshots[id];
    snapshot.input = stage.input.value;
    snapshot.output = stage.output.value;
    snapshot.trouble = trouble_in(stage, state);
    snapshot.more = snapshot.pending - lowest[id].size();
    const Timestamp lowest_owned = lowest[id].empty() ? kPlusInfinity : lowest[id].front()->hold;
    if (auto hold = ownerless_hold(stage, lowest_owned, state)) snapshot.holds.push_back(*hold);
    for (const replay::Work* work : lowest[id]) {
      const bool binding = work->hold < kPlusInfinity && work->hold <= stage.at(work->edge()).value;
      snapshot.holds.push_back({work->hold, binding, describe(*work, state),
                                describe_shard(work->place.shard, state), work->since.step});
    }
  }
  return snapshots;
}

}  // namespace lowtide::tools
