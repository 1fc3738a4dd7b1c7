// Checks that events name only the stages, shards and nodes of their job, so that whoever reads a
// recording may use them as indexes.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::replay::format {

/// The most stages, shards or workers that a recorded job may have.
inline constexpr std::uint64_t kMaxJobDimension = 1U << 16U;

class JobBounds {
 public:
  /// Throws Malformed.
  void check(NodeId node, const Event& event);
  const std::vector<StageInfo>& stages() const { return stages_; }

 private:
  void adopt(const event::JobPlanned& job);
  template <typename T>
  void check_fields(const T& e) const;
  void check_stage(StageId stage) const;
  void check_shard(ShardId shard) const;
  void check_node(NodeId node) const;

  bool planned_ = false;
  std::vector<StageInfo> stages_;
  std::uint32_t shards_ = 0;
  std::uint32_t workers_ = 0;
};

}  // namespace lowtide::replay::format
