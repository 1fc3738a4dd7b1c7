// A job's stages in the user's terms: the stages that Beam makes of one transform fold into it.
#pragma once

#include "lowtide/replay/outcome.h"

namespace lowtide::tools {

/// The stages whose holds one transform owns.
struct Fold {
  replay::UserTransform owner{};
  std::vector<StageId> stages{};
  /// The owner, and those fused into its stages that have no fold of their own, upstream first.
  std::vector<replay::UserTransform> transforms{};
};

/// The user's transform that holds the step. If none does, the step itself, without a place.
replay::UserTransform user_transform_of(const std::string& step,
                                        const std::vector<replay::UserTransform>& transforms);

/// Those that run in the stages, wholly or in part, upstream first.
std::vector<replay::UserTransform> user_transforms_in(
    const std::vector<StageInfo>& stages, const std::vector<replay::UserTransform>& transforms);

/// Each stage is in one fold, and so is each transform. There are none without `transforms`.
std::vector<Fold> fold_stages(const std::vector<StageInfo>& stages,
                              const std::vector<replay::UserTransform>& transforms);

/// Null if there are no folds.
const Fold* fold_of(StageId stage, const std::vector<Fold>& folds);

}  // namespace lowtide::tools
