// A worker that has lost a shard commits nothing to it.
#pragma once

#include "lowtide/replay/checkers/inspection.h"

namespace lowtide::replay {

struct Fencing {
  static void on(const event::BundleCommitted& commit, const Inspection& in) {
    const ShardState& shard = in.state.shard(commit.place.shard);
    if (commit.epoch >= shard.epoch) return;
    in.flag(commit.place.stage, cause::kFencedCommit,
            fmt::format("{} committed under epoch {} to {}, which has it under epoch {}",
                        format_node(in.now.node), commit.epoch,
                        describe_shard(commit.place.shard, in.state), shard.epoch));
  }
};

}  // namespace lowtide::replay
