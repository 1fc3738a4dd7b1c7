// A job as its user wrote it: transforms and the collections between them, however they are fused.
#pragma once

#include "lowtide/replay/outcome.h"

namespace lowtide::replay {

/// A position in Dataflow::collections.
using CollectionNumber = std::uint32_t;

struct FlowTransform {
  enum class Role : std::uint8_t {
    kPlain,
    kSink,       ///< Its input is a result of the job.
    kAssertion,  ///< Its input is a result once it has failed.
  };

  UserTransform applied{};
  Role role = Role::kPlain;
  std::vector<CollectionNumber> inputs{};
  std::vector<CollectionNumber> side_inputs{};
  std::vector<CollectionNumber> outputs{};
  /// Whether each output element is in the window of the input that it was made from.
  bool keeps_windows = true;
  bool reads_source = false;  ///< Whether a drain may cut it short.
  /// Why the same input may rightly give another output, such as "it samples". Usually empty.
  std::string may_differ{};
};

struct Dataflow {
  std::vector<FlowTransform> transforms{};  ///< Each after all that it reads from.
  /// For each collection, the stage that makes it in this run.
  std::vector<StageId> collections{};
};

}  // namespace lowtide::replay
