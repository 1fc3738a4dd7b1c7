// A pipeline as its user wrote it, and what Beam's model lets each of those transforms vary.
#pragma once

#include <set>

#include "lowtide/beam/model/fusion.h"
#include "lowtide/replay/compare/dataflow.h"

namespace lowtide::beam {

/// A collection that leaves one of the user's transforms.
struct UserCollection {
  replay::CollectionNumber number = 0;
  bool is_result = false;  ///< No transform reads it, or a sink or an assertion does.
  /// Whether it is in the global window and leads to a transform that assigns others.
  bool before_windowing = false;
};

class UserDataflow {
 public:
  UserDataflow() = default;
  /// A job that `follows_another` may read what that one made.
  UserDataflow(const Pipeline& pipeline, const std::vector<FusedStage>& stages,
               bool follows_another);

  const replay::Dataflow& flow() const { return flow_; }
  const std::map<CollectionId, UserCollection>& collections() const { return collections_; }

  /// Given the collections that hold an element at the end of the global window, blames the
  /// transform that first put one there on its way to other windows.
  std::vector<replay::Blame> lost_timestamps(
      const std::set<replay::CollectionNumber>& at_end) const;

 private:
  void add_inputs(const Pipeline& pipeline, const Step& step, std::size_t owner);
  void mark_collections(const Pipeline& pipeline);

  replay::Dataflow flow_;
  std::map<CollectionId, UserCollection> collections_;
  std::set<std::size_t> leave_global_window_;  ///< Transforms.
};

}  // namespace lowtide::beam
