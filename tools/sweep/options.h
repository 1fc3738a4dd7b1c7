// The options of `lowtide sweep` that a settings file may set too.
#pragma once

#include "lowtide/tools/cli/run_options.h"
#include "lowtide/tools/sweep/pool.h"
#include "lowtide/tools/sweep/seeds.h"

namespace lowtide::tools {

inline constexpr std::uint64_t kMostSeeds = std::uint64_t{1} << 52;  // Exact in any reader of JSON.

/// Those that may differ between inputs.
struct InputOptions {
  std::optional<std::uint64_t> seeds{};
  std::uint64_t first_seed = 0;
  bool drain = false;
  std::optional<Micros> horizon_us{};
  bool guided = false;
  bool keep_going = false;
  bool no_shrink = false;
  RunOptions run{};

  void declare(Syntax& syntax);
};

/// Where a finished report goes. `lowtide merge` has these too.
struct ReportOptions {
  std::string junit{};
  std::string markdown{};
  bool no_github = false;
  bool verbose = false;

  void declare(Syntax& syntax);
};

struct SweepOptions {
  std::uint32_t jobs = usable_cores();
  std::string folder = "lowtide-out";
  std::string failures_folder{};  ///< If empty, failures are not kept for the next sweep.
  std::optional<Micros> time_budget_us{};
  ReportOptions report{};

  // These are flags alone.
  std::uint64_t shard = 0;  ///< From 0.
  std::uint64_t shards = 1;
  bool resume = false;
  std::string dask_address{};  ///< If not empty, the seeds run there.

  void declare(Syntax& syntax);
  void declare_flags(Syntax& syntax);
  /// This shard's. Throws InputError if it gets none.
  Seeds seeds_of(const InputOptions& input) const;
};

}  // namespace lowtide::tools
