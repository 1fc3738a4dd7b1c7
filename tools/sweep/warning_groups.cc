#include "lowtide/tools/sweep/warning_groups.h"

#include <algorithm>
#include <set>

#include "lowtide/tools/cli/escape.h"

namespace lowtide::tools {
namespace {

/// A program may give its transforms other names in each run.
constexpr std::size_t kMostWarningGroups = 200;

WarningGroups::iterator group_of_warning(WarningGroups& groups, const replay::Blame& warning) {
  return std::ranges::find_if(groups, [&](const WarningGroup& group) {
    return group.warning.transform == warning.transform && group.warning.cause == warning.cause;
  });
}

}  // namespace

void add_warnings(WarningGroups& groups, const replay::Outcome& outcome, const Subject& subject) {
  std::set<std::pair<std::string, std::string>> counted;
  for (replay::Blame warning : outcome.warnings) {
    warning.transform = valid_utf8(warning.transform);  // As a saved report spells it.
    if (!counted.emplace(warning.transform, warning.cause).second) continue;
    if (const auto known = group_of_warning(groups, warning); known != groups.end()) {
      ++known->count;
    } else if (groups.size() < kMostWarningGroups) {
      groups.push_back(
          {std::move(warning), 1, outcome.seed, strict_command_of(subject, Route::of(outcome))});
    }
  }
}

void merge_warnings(WarningGroups& groups, const WarningGroups& others) {
  WarningGroups all = std::move(groups);
  all.insert(all.end(), others.begin(), others.end());
  std::ranges::stable_sort(all, {}, &WarningGroup::seed);
  groups.clear();
  for (WarningGroup& group : all) {
    if (const auto known = group_of_warning(groups, group.warning); known != groups.end()) {
      known->count += group.count;
    } else if (groups.size() < kMostWarningGroups) {
      groups.push_back(std::move(group));
    }
  }
}

std::string strict_command_of(Subject subject, const Route& route) {
  subject.options.strict = true;
  return subject.command_of(route);
}

}  // namespace lowtide::tools
