#include "lowtide/tools/library/run_of_seed.h"

#include "lowtide/tools/cli/run_options.h"

namespace lowtide::tools {

replay::RunSpec run_of_seed(replay::RunSpec spec, std::uint64_t seed, bool faults) {
  return RunOptions{.seed = seed, .faults = faults}.applied_to(std::move(spec));
}

}  // namespace lowtide::tools
