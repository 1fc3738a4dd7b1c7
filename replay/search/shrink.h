// Finds a smaller run that fails in the same way: the same verdict, and the same root cause.
//
// The search is deterministic. Its budget is in runs and steps, never in time.
#pragma once

#include "lowtide/replay/process/run_channel.h"
#include "lowtide/replay/search/variation.h"

namespace lowtide::replay {

struct RunSize {
  std::uint64_t faults = 0;
  std::uint64_t choices = 0;
  std::uint64_t deviations = 0;
  std::optional<std::uint64_t> records{};
  std::uint32_t workers = 0;
  sim::Step steps = 0;
};

struct ShrinkOptions {
  std::uint64_t most_runs = 5000;
  sim::Step most_steps = 5'000'000;  ///< Of all runs together.
  /// Frontend::smaller. Without it, the input and the number of workers stay as they are.
  std::function<std::vector<Input>(const Input&)> smaller{};
  /// Frontend::count_records.
  std::function<std::optional<std::uint64_t>(const Input&)> count_records{};
  const Descriptor* server = nullptr;  ///< For Checkpoints.
};

struct Shrunk {
  RunSpec spec;  ///< Its plan draws nothing, unless the failure could only be had from its seed.
  Outcome outcome;
  RunSize before;
  RunSize after;
  Variation variation;  ///< What is left of the runner's doing, and in which transforms.
  std::uint64_t runs = 0;
  bool budget_spent = false;  ///< If so, a larger budget may give a smaller run.
  sim::Step saved_steps = 0;  ///< By checkpoints.
};

/// A run that does not fail is given back as it is.
Shrunk shrink(const RunSpec& spec, const Runner& runner, const ShrinkOptions& options = {});

}  // namespace lowtide::replay
