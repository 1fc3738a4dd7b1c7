// The failures that earlier sweeps found in one input: a small TOML file for each, named after its
// content, so that two branches never write different files of one name.
#pragma once

#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/sweep/plan.h"

namespace lowtide::tools {

struct StoredFailure {
  std::uint64_t seed = 0;
  std::optional<sim::Moment> drain{};  ///< That was drawn for it. An edit would move the draw.
  std::string name{};                  ///< Of its group.
  std::string options{};               ///< A digest of those that it was found with.
  std::string path{};
  std::vector<sim::Detour> detours{};

  Route route() const { return {seed, detours}; }
};

/// What it cannot read or write, it warns of: the sweep is sound without it.
class FailureStore {
 public:
  FailureStore(const std::string& folder, const PlannedInput& input, const Console& console);

  /// By seed.
  const std::vector<StoredFailure>& failures() const { return failures_; }
  /// Deletes its file, unless it was found with other options, under which it may still fail.
  bool forget(const StoredFailure& failure) const;
  void add(const StoredFailure& failure) const;

 private:
  std::filesystem::path folder_;
  std::string input_;
  std::string options_;
  const Console& console_;
  std::vector<StoredFailure> failures_;
};

}  // namespace lowtide::tools
