#include "lowtide/replay/warnings/suspects.h"

#include <set>

#include "lowtide/replay/blame/causes.h"

namespace lowtide::replay {
namespace {

bool has(const std::vector<Blame>& list, const Blame& blame) {
  return std::ranges::any_of(list, [&](const Blame& other) {
    return other.transform == blame.transform && other.cause == blame.cause;
  });
}

/// The transforms of the last job that have no way to the assertion. None if it is not there.
std::set<std::string> apart_from(const std::string& assertion, const std::vector<Dataflow>& flows) {
  std::set<std::string> apart;
  if (flows.empty()) return apart;
  std::set<CollectionNumber> read;
  const std::vector<FlowTransform>& transforms = flows.back().transforms;
  for (auto each = transforms.rbegin(); each != transforms.rend(); ++each) {
    const auto is_read = [&](CollectionNumber output) { return read.contains(output); };
    if (each->applied.name == assertion || std::ranges::any_of(each->outputs, is_read)) {
      read.insert(each->inputs.begin(), each->inputs.end());
      read.insert(each->side_inputs.begin(), each->side_inputs.end());
    } else {
      apart.insert(each->applied.name);
    }
  }
  if (read.empty()) apart.clear();
  return apart;
}

}  // namespace

bool is_symptom(const Blame& blame) {
  return blame.cause == cause::kAssertionFailed || blame.cause == cause::kWrongResult ||
         blame.cause == cause::kProgramFailed;
}

void add_once(std::vector<Blame>& list, Blame blame) {
  if (!has(list, blame)) list.push_back(std::move(blame));
}

void order_by_likelihood(std::vector<Blame>& list, const std::vector<UserTransform>& transforms) {
  std::ranges::stable_sort(list, {}, [&](const Blame& blame) {
    const auto at = std::ranges::find(transforms, blame.transform, &UserTransform::name);
    return std::pair(blame.cause != cause::kElementMutated, at - transforms.begin());
  });
}

void lead_with_suspects(Outcome& outcome, const std::vector<Dataflow>& flows,
                        const std::vector<Blame>& harmless, const std::vector<Blame>& guesses) {
  std::vector<Blame>& blame = outcome.blame;
  const auto symptom = std::ranges::find_if(blame, is_symptom);
  if (symptom == blame.end() || (symptom != blame.begin() && !blame.front().suspect)) return;
  const std::set<std::string> apart = apart_from(symptom->transform, flows);

  std::vector<Blame> suspects(blame.begin(), symptom);
  std::erase_if(suspects, [&](const Blame& loss) { return has(harmless, loss); });
  for (Blame warning : outcome.warnings) {
    const bool changes_data =
        warning.cause != cause::kHiddenError && warning.cause != cause::kCallbackError;
    const bool on_the_way =
        !apart.contains(warning.transform) || warning.cause == cause::kElementMutated;
    warning.suspect = true;
    if (changes_data && on_the_way && !has(harmless, warning)) add_once(suspects, warning);
  }
  if (suspects.empty()) suspects = guesses;
  order_by_likelihood(suspects, outcome.transforms);
  blame.insert(blame.erase(blame.begin(), symptom), suspects.begin(), suspects.end());
}

}  // namespace lowtide::replay
