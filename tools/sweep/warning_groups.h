// The warnings of a sweep's runs. Their size does not grow with the number of seeds.
#pragma once

#include "lowtide/tools/sweep/subject.h"

namespace lowtide::tools {

/// The warnings that share a transform and a cause, told through that of the lowest seed.
struct WarningGroup {
  replay::Blame warning{};
  std::uint64_t count = 0;  ///< Of runs.
  std::uint64_t seed = 0;
  std::string reproduce{};
};

/// By their lowest seed, and then in the order that its run gave them.
using WarningGroups = std::vector<WarningGroup>;

/// Runs must come in the order of their seeds.
void add_warnings(WarningGroups& groups, const replay::Outcome& outcome, const Subject& subject);
void merge_warnings(WarningGroups& groups, const WarningGroups& others);

/// The `lowtide run` that compares the seed's run with the plain one, and fails at a warning.
std::string strict_command_of(Subject subject, const Route& route);

}  // namespace lowtide::tools
