// Fuses a pipeline's steps into stages, and lifts its combiners.
//
// Every step that needs something of the engine heads a stage, and plain ParDos join the stage that
// makes their input. Where a runner has a choice, the answer 0 gives the plain plan.
#pragma once

#include "lowtide/beam/model/pipeline.h"
#include "lowtide/beam/model/profile.h"
#include "lowtide/beam/model/side_inputs.h"

namespace lowtide::beam {

/// How records are encoded: by this collection's coder and, if keyed, with the key apart.
struct Coding {
  CollectionId collection{};
  bool keyed = false;
};

struct StageOutput {
  CollectionId collection{};
  Coding coding{};
};

struct FusedStage {
  enum class Kind : std::uint8_t {
    kCode,      ///< The adapter runs it. If its head has an engine's half, it reads that.
    kGrouping,  ///< The engine's half of a GroupByKey.
    kReader,    ///< The engine's half of a topic's read.
    kView,      ///< Makes the firings of a triggered side input of `head`.
  };

  Kind kind = Kind::kCode;
  const Step* head = nullptr;
  std::vector<Collection> inputs{};
  Coding coding{};  ///< Of its input records.
  std::vector<View> side_inputs{};
  bool spread = false;
  /// What the SDK runs, each after the step that feeds it. A reshuffle among them only passes its
  /// elements through their coder.
  std::vector<const Step*> operations{};
  std::vector<StageOutput> outputs{};

  /// The collection that its input records belong to.
  const CollectionId& entry() const;
  std::string label() const;
  StageInfo info(const Pipeline& pipeline) const;
};

struct FusionOptions {
  Profile profile{};
  bool always_lift = false;  ///< Otherwise lifting is a choice.
  std::function<std::uint32_t(const ChoiceSite&, std::uint32_t entity, std::uint32_t options)>
      choose;
  bool revision_1 = false;
};

/// The stages point into the pipeline. Each one's position is its StageId.
std::vector<FusedStage> fuse(const Pipeline& pipeline, const FusionOptions& options);

}  // namespace lowtide::beam
