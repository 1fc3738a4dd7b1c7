// Accepted findings: which runs they excuse, and how often each occurred.
#pragma once

#include "lowtide/tools/settings/project.h"
#include "lowtide/tools/sweep/trial.h"

namespace lowtide::tools {

/// An acceptance that holds for an input, told through the lowest seed that met its finding.
struct AcceptedGroup {
  Acceptance acceptance{};
  /// Whether this sweep has all the inputs that it is for, and so should meet the finding.
  bool expected = false;
  /// Whether it becomes `expected` once the input proves to have its transform.
  bool expected_if_applied = false;
  std::uint64_t count = 0;  ///< Of runs.
  std::uint64_t seed = 0;
  replay::Blame finding{};
  std::string reproduce{};

  /// Whether the two accept the same, whatever their reasons and lines.
  bool same_as(const AcceptedGroup& other) const;
  bool names(const replay::Blame& blame) const;
};

using AcceptedGroups = std::vector<AcceptedGroup>;

enum class Excuse : std::uint8_t {
  kNone,
  kPartial,  ///< The run still fails, for what now leads its blame.
  kWhole,
};

/// Takes the accepted warnings out of the trial, and says how much of its failure is accepted.
Excuse apply_acceptances(const AcceptedGroups& groups, Trial& trial, bool strict);
/// Give it the outcome as it was before `apply_acceptances`.
void count_accepted(AcceptedGroups& groups, const replay::Outcome& outcome, const Subject& subject);
void merge_accepted(AcceptedGroups& groups, const AcceptedGroups& others);

/// The tables that would accept the rest of this failure, each with an empty reason. Nothing if it
/// cannot be accepted.
std::string acceptance_toml(const AcceptedGroups& groups, const Trial& trial, bool strict,
                            const std::string& table, const std::string& input);

}  // namespace lowtide::tools
