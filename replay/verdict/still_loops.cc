#include "lowtide/replay/verdict/still_loops.h"

#include <absl/container/flat_hash_set.h>

#include "lowtide/replay/state/cell_hash.h"
#include "lowtide/replay/verdict/thresholds.h"

namespace lowtide::replay {
namespace {

bool has_all_its_input(const RunState& state, StageId stage) {
  return state.stage(stage).input.value > kGlobalWindowEnd &&
         std::ranges::all_of(state.stages()[stage].side_inputs, [&state](StageId side) {
           return state.stage(side).output.value > kGlobalWindowEnd;
         });
}

}  // namespace

void StillLoops::add(const RunState& state, const StageSet& needed, const Event& event) {
  const auto* observed = std::get_if<event::CodeObserved>(&event);
  if (observed != nullptr && observed->activity == event::Activity::kKeptMemory) {
    const StageId stage = observed->place.stage;
    stages_.try_emplace(stage);
    if (!looping_ && needed[stage] && is_still(stage) && only_loops_are_left(state))
      looping_ = stage;
    return;
  }
  if (stages_.empty()) return;
  std::optional<StageId> changed;
  if (const auto* commit = std::get_if<event::BundleCommitted>(&event)) {
    const auto known = stages_.find(commit->place.stage);
    if (known != stages_.end()) ++known->second;
  } else if (observed != nullptr && observed->activity >= event::Activity::kReadClock) {
    changed = observed->place.stage;
  } else if (const auto* failed = std::get_if<event::BundleFailed>(&event)) {
    if (failed->failure <= event::Failure::kAssertion) changed = failed->place.stage;
  }
  if (changed && stages_.erase(*changed) != 0) looping_.reset();
}

bool StillLoops::is_still(StageId stage) const {
  const auto known = stages_.find(stage);
  return known != stages_.end() && known->second >= threshold::kUnchangedTimerRounds;
}

// A second timer of a key may clear the first, and other code that still runs may change memory.
bool StillLoops::only_loops_are_left(const RunState& state) const {
  absl::flat_hash_set<std::uint64_t> keys;
  return std::ranges::all_of(state.unordered_work(), [&](const Work& work) {
    const StageId stage = work.place.stage;
    if (work.as<OpenSplit>() != nullptr) return false;
    const auto* timer = work.as<OpenTimer>();
    if (timer == nullptr || timer->domain() == TimeDomain::kEvent) return !stages_.contains(stage);
    if (state.stages()[stage].kind == StageKind::kGrouping) return true;
    return is_still(stage) && has_all_its_input(state, stage) &&
           timer->unbounded_rounds() >= threshold::kUnchangedTimerRounds &&
           keys.insert(cell_hash(work.place, timer->key, timer->window(), {})).second;
  });
}

const Work* StillLoops::culprit(const RunState& state) const {
  if (!looping_) return nullptr;
  const std::vector<const Work*> open = state.open_work();
  const auto found = std::ranges::find_if(open, [this](const Work* work) {
    return work->place.stage == looping_ && work->as<OpenTimer>() != nullptr;
  });
  return found == open.end() ? nullptr : *found;
}

}  // namespace lowtide::replay
