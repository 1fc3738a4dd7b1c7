#include "lowtide/replay/blame/trail.h"

#include "lowtide/replay/state/topology.h"

namespace lowtide::replay {
namespace {

/// Of the unfinished stages in `stages` that are in `among`, the one whose output is lowest.
std::optional<StageId> lowest_output(const RunState& state, const std::vector<StageId>& stages,
                                     const StageSet& among) {
  std::optional<StageId> lowest;
  for (const StageId stage : stages) {
    const Timestamp bound = lowest ? state.stage(*lowest).output.value : kPlusInfinity;
    if (among[stage] && state.stage(stage).output.value < bound) lowest = stage;
  }
  return lowest;
}

/// The last stage in `among` that the job still waits for.
std::optional<StageId> last_unfinished(const RunState& state, const StageSet& among) {
  const StageSet needed = needed_stages(state);
  for (auto id = static_cast<StageId>(among.size()); id-- > 0;) {
    if (among[id] && needed[id] && state.stage(id).output.value < kPlusInfinity) return id;
  }
  return std::nullopt;
}

/// A timer that is not yet due only passes on the wait for its stage's input.
bool waits_for_input(const Work& work, const RunState& state) {
  const auto* timer = work.as<OpenTimer>();
  return timer != nullptr && timer->domain() == TimeDomain::kEvent &&
         std::min(timer->due, kPlusInfinity) > state.stage(work.place.stage).input.value;
}

}  // namespace

Trail lowest_hold_trail(const RunState& state) {
  const StageSet all(state.stages().size(), true);
  std::vector<const Work*> lowest(all.size());
  for (const Work* work : state.open_work()) {
    const Work*& slot = lowest[work->place.stage];
    if (slot == nullptr && !waits_for_input(*work, state)) slot = work;
  }

  Trail trail;
  bool side_input = false;
  for (std::optional<StageId> at = last_unfinished(state, all); at;) {
    const StageId stage = *at;
    trail.links.push_back({stage, side_input});
    at = lowest_output(state, state.stages()[stage].inputs, all);
    side_input = false;
    const Work* own = lowest[stage];
    if (own == nullptr || (at && state.stage(*at).output.value <= own->hold)) continue;
    const event::PlaceWaiting& waiting = state.place(own->place).waiting;
    side_input = waiting.wait == event::Wait::kSideInput && waiting.side_stage < stage;
    at = side_input ? std::optional(waiting.side_stage) : std::nullopt;
    if (!side_input) trail.owner = own;
  }
  return trail;
}

Trail trail_to(const RunState& state, const Finding& finding) {
  Trail trail{{}, finding.owner};
  if (!finding.place) return trail;
  const StageId origin = finding.place->stage;
  const StageSet downstream = downstream_of(state, origin);
  bool side_input = false;
  for (auto at = last_unfinished(state, downstream); at && *at != origin;) {
    const StageInfo& info = state.stages()[*at];
    trail.links.push_back({*at, side_input});
    at = lowest_output(state, info.inputs, downstream);
    side_input = !at;
    if (!at) at = lowest_output(state, info.side_inputs, downstream);
  }
  trail.links.push_back({origin, side_input});
  return trail;
}

}  // namespace lowtide::replay
