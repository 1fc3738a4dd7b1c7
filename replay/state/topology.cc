#include "lowtide/replay/state/topology.h"

namespace lowtide::replay {
namespace {

bool any_in(const std::vector<StageId>& stages, const StageSet& set) {
  return std::ranges::any_of(stages, [&set](StageId stage) { return set[stage]; });
}

}  // namespace

StageSet downstream_of(const RunState& state, StageId stage) {
  StageSet reached(state.stages().size());
  reached[stage] = true;
  for (StageId id = stage + 1; id < reached.size(); ++id) {
    const StageInfo& info = state.stages()[id];
    reached[id] = any_in(info.inputs, reached) || any_in(info.side_inputs, reached);
  }
  return reached;
}

StageSet needed_stages(const RunState& state) {
  const std::vector<StageId>& until = state.options().until;
  StageSet needed(state.stages().size(), until.empty());
  for (const StageId stage : until) {
    if (stage < needed.size()) needed[stage] = true;
  }
  for (auto id = static_cast<StageId>(needed.size()); id-- > 0;) {
    if (!needed[id]) continue;
    for (const StageId input : state.stages()[id].inputs) needed[input] = true;
    for (const StageId input : state.stages()[id].side_inputs) needed[input] = true;
  }
  return needed;
}

const event::PlaceWaiting* side_wait(const RunState& state, StageId stage, const StageSet& among) {
  for (const PlaceState& place : state.stage(stage).places) {
    const event::PlaceWaiting& waiting = place.waiting;
    if (waiting.wait == event::Wait::kSideInput && among[waiting.side_stage]) return &waiting;
  }
  return nullptr;
}

std::optional<StageId> waiter_for(const RunState& state, StageId source) {
  const std::vector<StageId>& until = state.options().until;
  const StageSet needed = needed_stages(state);
  StageSet kept_open(needed.size());
  for (StageId id = source; id < kept_open.size(); ++id) {
    const StageInfo& info = state.stages()[id];
    // Any other side window closes as the source's watermark moves on.
    const event::PlaceWaiting* wait = side_wait(state, id, kept_open);
    kept_open[id] = id == source || any_in(info.inputs, kept_open) ||
                    (wait != nullptr && wait->side_window.is_global());
    const bool waits = info.assertion || std::ranges::find(until, id) != until.end();
    if (kept_open[id] && needed[id] && waits) return id;
  }
  return std::nullopt;
}

}  // namespace lowtide::replay
