#include "lowtide/beam/model/pipeline.h"

#include <set>

#include "lowtide/engine/events/errors.h"

namespace lowtide::beam {
namespace {

std::pair<const Step&, const Step&> first_and_last(const Pipeline::Transform& transform) {
  if (const auto* step = std::get_if<Step>(&transform)) return {*step, *step};
  const std::vector<Step>& steps = std::get<Combine>(transform).unlifted;
  return {steps.front(), steps.back()};
}

/// Keeps the user's order, unless a replaced transform has upset it.
std::vector<Pipeline::Transform> inputs_first(std::vector<Pipeline::Transform> waiting) {
  std::vector<Pipeline::Transform> ordered;
  std::set<CollectionId> made;
  const auto is_made = [&made](const CollectionId& id) { return made.contains(id); };
  while (!waiting.empty()) {
    std::vector<Pipeline::Transform> later;
    for (Pipeline::Transform& transform : waiting) {
      const auto [first, last] = first_and_last(transform);
      const bool ready =
          std::ranges::all_of(first.inputs, is_made) &&
          std::ranges::all_of(first.side_inputs, is_made, &SideInputSpec::collection);
      if (ready) made.insert(last.outputs.begin(), last.outputs.end());
      (ready ? ordered : later).push_back(std::move(transform));
    }
    if (later.size() == waiting.size()) {
      throw InputError("'" + first_and_last(later.front()).first.label +
                       "' reads a collection that no transform makes");
    }
    waiting = std::move(later);
  }
  return ordered;
}

}  // namespace

Pipeline::Pipeline(std::map<CollectionId, CollectionSpec> collections,
                   std::vector<Transform> transforms, bool streaming, std::string runner,
                   SdkTraits sdk, std::vector<AppliedTransform> applied)
    : collections_(std::move(collections)),
      transforms_(inputs_first(std::move(transforms))),
      bounded_(
          std::ranges::all_of(collections_, [](const auto& each) { return each.second.bounded; })),
      streaming_(streaming),
      runner_(std::move(runner)),
      sdk_(sdk),
      applied_(std::move(applied)) {
  for (const Transform& transform : transforms_) {
    if (const auto* step = std::get_if<Step>(&transform)) check(*step);
  }
}

void Pipeline::check(const Step& step) const {
  if (step.role == Role::kSplittable && !(step.states.empty() && step.timer_families.empty())) {
    throw UnsupportedError("'" + step.label +
                           "': a splittable DoFn with state or timers is not supported");
  }
  if (step.role == Role::kStateful && collection(step.inputs.at(0)).windowing.merging) {
    throw UnsupportedError(
        "'" + step.label +
        "' has state or timers in merging windows, such as sessions, which production runners "
        "reject. Put its input into global or fixed windows");
  }
}

}  // namespace lowtide::beam
