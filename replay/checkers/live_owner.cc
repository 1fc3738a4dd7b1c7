#include "lowtide/replay/checkers/live_owner.h"

namespace lowtide::replay {

std::vector<OrphanedHold> orphaned_holds(const RunState& state, sim::Step settled) {
  using event::Edge;
  std::map<std::pair<Place, Edge>, Timestamp> lowest;
  for (const Work* work : state.open_work()) {
    lowest.try_emplace({work->place, work->edge()}, as_hold(work->hold));
  }

  std::vector<OrphanedHold> orphans;
  const auto check = [&](Place place, Edge edge, Timestamp hold) {
    const auto owned = lowest.find({place, edge});
    const bool explained = hold >= (owned == lowest.end() ? kPlusInfinity : owned->second);
    const bool binds =
        hold <= state.stage(place.stage).at(edge).value || state.options().mode == Mode::kBatch;
    if (!explained && binds) orphans.push_back({place, edge, hold});
  };
  for (StageId stage = 0; stage < state.stages().size(); ++stage) {
    if (state.stage(stage).output.value >= kPlusInfinity) continue;
    for (ShardId shard = 0; shard < state.stage(stage).places.size(); ++shard) {
      const PlaceState& place = state.place({stage, shard});
      if (place.reported.step > settled) continue;
      check({stage, shard}, Edge::kInput, place.report.input_hold);
      // An acknowledgement is not stored at once. After a crash its message may be pending again.
      const bool resends = state.shard(shard).epoch > 1 &&
                           state.node(state.shard(shard).worker).resent.step > settled;
      if (!resends) check({stage, shard}, Edge::kOutput, place.report.output_hold);
    }
  }
  return orphans;
}

}  // namespace lowtide::replay
