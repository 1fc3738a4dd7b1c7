#include "lowtide/tools/sweep/accepted.h"

#include <fmt/core.h>

#include "lowtide/replay/warnings/suspects.h"
#include "lowtide/scenarios/yaml/spelling.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/findings.h"
#include "lowtide/tools/settings/toml.h"
#include "lowtide/tools/sweep/warning_groups.h"

namespace lowtide::tools {
namespace {

/// Bad input, a crash of Lowtide's and a failure with no blame tell of nothing in the pipeline.
bool can_be_accepted(const Trial& trial) {
  return trial.code != ExitCode::kOk && trial.code != ExitCode::kBadInput &&
         trial.code != ExitCode::kBug && !trial.outcome.blame.empty();
}

bool is_accepted(const AcceptedGroups& groups, const replay::Blame& blame) {
  return std::ranges::any_of(groups, [&](const AcceptedGroup& each) { return each.names(blame); });
}

/// A suspect that is no warning is only a guess, and changes from seed to seed.
bool is_guess(const replay::Blame& blame, const replay::Outcome& outcome) {
  return blame.suspect && !is_blamed(blame, outcome.warnings);
}

/// What a failed run has found that no acceptance covers.
std::vector<replay::Blame> unaccepted(const AcceptedGroups& groups, const replay::Outcome& outcome,
                                      bool strict) {
  const bool explained = std::ranges::any_of(groups, [&](const AcceptedGroup& group) {
    return group.acceptance.fails_assertion &&
           std::ranges::any_of(outcome.blame, [&](const replay::Blame& blame) {
             return blame.suspect && group.names(blame);
           });
  });
  const bool all_suspects = std::ranges::all_of(outcome.blame, &replay::Blame::suspect);
  std::vector<replay::Blame> open = outcome.blame;
  std::erase_if(open, [&](const replay::Blame& blame) {
    return (!all_suspects && is_guess(blame, outcome)) || (explained && replay::is_symptom(blame));
  });
  if (strict) std::ranges::copy(unblamed_warnings(outcome), std::back_inserter(open));
  std::erase_if(open, [&](const replay::Blame& blame) { return is_accepted(groups, blame); });
  return open;
}

void lead_with_unaccepted(Trial& trial, std::vector<replay::Blame> open,
                          const AcceptedGroups& groups) {
  replay::Outcome& outcome = trial.outcome;
  if (!is_blamed(open.front(), outcome.blame)) {  // A warning, under --strict.
    trial.code = ExitCode::kWrong;
    outcome.verdict = replay::Verdict::kWrong;
    outcome.grade = replay::Grade::kNone;
  }
  const std::string first = cause_text(open.front());
  for (const replay::Blame& blame : outcome.blame) {
    if (is_accepted(groups, blame)) {
      outcome.notes.push_back(
          fmt::format("{} is accepted, but {} is not", cause_text(blame), first));
    }
    replay::add_once(open, blame);
  }
  outcome.blame = std::move(open);
}

}  // namespace

bool AcceptedGroup::same_as(const AcceptedGroup& other) const {
  const auto key = [](const Acceptance& each) {
    return std::tie(each.transform, each.cause, each.fails_assertion, each.input);
  };
  return key(acceptance) == key(other.acceptance);
}

bool AcceptedGroup::names(const replay::Blame& blame) const {
  return scenarios::yaml::canonical(blame.cause) == acceptance.cause &&
         valid_utf8(blame.transform) == acceptance.transform;
}

Excuse apply_acceptances(const AcceptedGroups& groups, Trial& trial, bool strict) {
  const auto accepted = [&](const replay::Blame& blame) { return is_accepted(groups, blame); };
  Excuse excuse = Excuse::kNone;
  if (can_be_accepted(trial) && std::ranges::any_of(trial.outcome.blame, accepted)) {
    std::vector<replay::Blame> open = unaccepted(groups, trial.outcome, strict);
    excuse = open.empty() ? Excuse::kWhole : Excuse::kPartial;
    if (!open.empty()) lead_with_unaccepted(trial, std::move(open), groups);
  }
  std::erase_if(trial.outcome.warnings, accepted);
  return excuse;
}

void count_accepted(AcceptedGroups& groups, const replay::Outcome& outcome,
                    const Subject& subject) {
  for (AcceptedGroup& group : groups) {
    if (group.expected_if_applied &&
        std::ranges::count(outcome.transforms, group.acceptance.transform,
                           &replay::UserTransform::name) != 0) {
      group.expected = true;
    }
    const auto named = [&](const replay::Blame& blame) { return group.names(blame); };
    const auto blamed = std::ranges::find_if(outcome.blame, named);
    const auto warned = std::ranges::find_if(outcome.warnings, named);
    const bool is_warning = warned != outcome.warnings.end();
    if (!is_warning && blamed == outcome.blame.end()) continue;
    if (group.count++ != 0 && group.seed <= outcome.seed) continue;
    group.seed = outcome.seed;
    group.finding = is_warning ? *warned : *blamed;
    group.reproduce = is_warning || blamed->suspect ? strict_command_of(subject, Route::of(outcome))
                                                    : subject.command_of(Route::of(outcome));
  }
}

void merge_accepted(AcceptedGroups& groups, const AcceptedGroups& others) {
  for (const AcceptedGroup& other : others) {
    const auto same = std::ranges::find_if(
        groups, [&](const AcceptedGroup& each) { return each.same_as(other); });
    if (same == groups.end()) {
      groups.push_back(other);
      continue;
    }
    if (other.count != 0 && (same->count == 0 || other.seed < same->seed)) {
      same->seed = other.seed;
      same->finding = other.finding;
      same->reproduce = other.reproduce;
    }
    same->count += other.count;
    same->expected = same->expected || other.expected;
  }
}

std::string acceptance_toml(const AcceptedGroups& groups, const Trial& trial, bool strict,
                            const std::string& table, const std::string& input) {
  if (!can_be_accepted(trial)) return "";
  const replay::Outcome& outcome = trial.outcome;
  std::vector<replay::Blame> open = unaccepted(groups, outcome, strict);
  // Accepting the assertion itself would accept every other way to fail it.
  const auto suspect = std::ranges::find_if(outcome.blame, &replay::Blame::suspect);
  const bool through_suspect =
      suspect != outcome.blame.end() && std::erase_if(open, replay::is_symptom) != 0;
  if (through_suspect) {
    std::erase_if(open, [&](const replay::Blame& each) { return is_blamed(each, {*suspect}); });
    open.insert(open.begin(), *suspect);
  }
  std::string toml;
  for (const replay::Blame& blame : open) {
    toml += fmt::format("[[{}]]\ninput = {}\ntransform = {}\ncause = {}\n{}reason = \"\"\n", table,
                        toml_string(input), toml_string(blame.transform), toml_string(blame.cause),
                        through_suspect && toml.empty() ? "fails-assertion = true\n" : "");
  }
  return toml;
}

}  // namespace lowtide::tools
