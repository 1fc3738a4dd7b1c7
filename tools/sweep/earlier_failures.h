// Tries first what failed in earlier sweeps, and keeps what fails in this one.
#pragma once

#include "lowtide/tools/sweep/failure_store.h"
#include "lowtide/tools/sweep/tally.h"

namespace lowtide::tools {

/// Runs those of this shard that the tally has not tried, and forgets those that are gone.
void try_earlier_failures(const FailureStore& store, const PlannedInput& input, Tally& tally,
                          std::uint32_t jobs, const std::function<bool()>& go_on);

/// Keeps a seed of each wrong result and hang, unless the store has one that still gives it.
void keep_new_failures(const FailureStore& store, const PlannedInput& input, const Tally& tally);

}  // namespace lowtide::tools
