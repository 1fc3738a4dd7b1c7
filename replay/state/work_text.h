// Pending work in words.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::replay {

/// "elements", "message", "timer", "window" or "split".
std::string_view kind_of(const Work& work, const RunState& state);
/// "timer 'tick' of key 'm1' in window global, due at 5m in event time".
std::string describe(const Work& work, const RunState& state);
/// "shard 2 on worker 3".
std::string describe_shard(ShardId shard, const RunState& state);

}  // namespace lowtide::replay
