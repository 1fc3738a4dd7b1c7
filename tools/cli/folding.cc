#include "lowtide/tools/cli/folding.h"

#include <algorithm>
#include <set>

#include "lowtide/replay/blame/user_terms.h"

namespace lowtide::tools {

using replay::UserTransform;

UserTransform user_transform_of(const std::string& step,
                                const std::vector<UserTransform>& transforms) {
  const UserTransform* holder = replay::holder_of(step, transforms);
  return holder == nullptr ? UserTransform{step} : *holder;
}

std::vector<UserTransform> user_transforms_in(const std::vector<StageInfo>& stages,
                                              const std::vector<UserTransform>& transforms) {
  std::vector<UserTransform> found;
  std::set<std::string> names;
  const auto add = [&](const std::string& step) {
    UserTransform holder = user_transform_of(step, transforms);
    if (names.insert(holder.name).second) found.push_back(std::move(holder));
  };
  for (const StageInfo& stage : stages) {
    for (const std::string& member : stage.members) add(member);
    add(stage.label);
  }
  return found;
}

std::vector<Fold> fold_stages(const std::vector<StageInfo>& stages,
                              const std::vector<UserTransform>& transforms) {
  if (transforms.empty()) return {};
  std::vector<Fold> folds;
  std::map<std::string, std::size_t> index_of;
  for (StageId id = 0; id < stages.size(); ++id) {
    UserTransform owner = user_transform_of(stages[id].label, transforms);
    const auto [entry, added] = index_of.try_emplace(owner.name, folds.size());
    if (added) folds.push_back({std::move(owner)});
    folds[entry->second].stages.push_back(id);
  }
  for (std::size_t index = 0; index < folds.size(); ++index) {
    std::vector<StageInfo> own;
    for (const StageId id : folds[index].stages) own.push_back(stages[id]);
    for (UserTransform& transform : user_transforms_in(own, transforms)) {
      if (index_of.try_emplace(transform.name, index).first->second == index) {
        folds[index].transforms.push_back(std::move(transform));
      }
    }
  }
  return folds;
}

const Fold* fold_of(StageId stage, const std::vector<Fold>& folds) {
  const auto found = std::ranges::find_if(
      folds, [stage](const Fold& fold) { return std::ranges::binary_search(fold.stages, stage); });
  return found == folds.end() ? nullptr : &*found;
}

}  // namespace lowtide::tools
