// Counting runs, and grouping failures.
#include "lowtide/tools/sweep/tally.h"

#include <algorithm>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/text/names.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/findings.h"

namespace lowtide::tools {
namespace {

std::string group_name(const replay::Outcome& outcome) {
  std::string name(replay::name_of(outcome.verdict));
  if (outcome.blame.empty()) return name;
  const replay::Blame& root = outcome.blame.front();
  if (!root.transform.empty()) name += " in " + root.transform;
  return valid_utf8(name + ": " + root.cause);  // As a saved report spells it.
}

void add_counts(std::map<std::string, std::uint64_t>& sum,
                const std::map<std::string, std::uint64_t>& counts) {
  for (const auto& [name, count] : counts) sum[name] += count;
}

void add_group(std::vector<FailureGroup>& groups, const FailureGroup& group) {
  const auto same = std::ranges::find(groups, group.name, &FailureGroup::name);
  if (same == groups.end()) {
    groups.push_back(group);
    return;
  }
  const std::uint64_t count = same->count + group.count;
  const std::uint64_t unproved = same->unproved + group.unproved;
  if (Route::of(group.outcome).number() < Route::of(same->outcome).number()) *same = group;
  same->count = count;
  same->unproved = unproved;
}

/// Puts the trial's findings in their groups, and returns that of its failure, kOkRuns or
/// kAcceptedRuns. It leaves the trial as the acceptances make it.
std::string add_findings(Tally& tally, Trial& trial, const PlannedInput& input,
                         const Subject& subject) {
  const replay::Outcome& outcome = trial.outcome;
  const bool strict = subject.options.strict;
  // A run that was made as an earlier failure counts once.
  const bool counted = std::ranges::any_of(tally.earlier, [&](const EarlierRun& run) {
    return run.seed == outcome.seed && run.digest == outcome.digest;
  });
  if (!counted) count_accepted(tally.accepted, outcome, subject);
  // A suspect comes from the comparison with the plain run, which `run` makes only with --strict.
  const bool suspected = !outcome.blame.empty() && outcome.blame.front().suspect;
  std::string accept = input.accept_table.empty() ? ""
                                                  : acceptance_toml(tally.accepted, trial, strict,
                                                                    input.accept_table, input.name);
  const Excuse excuse = apply_acceptances(tally.accepted, trial, strict);
  if (trial.code == ExitCode::kOk) return kOkRuns;
  if (excuse == Excuse::kWhole) return kAcceptedRuns;
  if (counted && std::ranges::count(tally.groups, group_name(outcome), &FailureGroup::name) != 0) {
    return group_name(outcome);
  }
  add_group(tally.groups, {.name = group_name(outcome),
                           .count = 1,
                           .code = trial.code,
                           .outcome = outcome,
                           .reproduce = suspected ? strict_command_of(subject, Route::of(outcome))
                                                  : subject.command_of(Route::of(outcome)),
                           .recording = trial.recording,
                           .log = trial.log,
                           .runner = runner_actions(outcome),
                           .drain = subject.drain_of(outcome.seed),
                           .beside_accepted = excuse == Excuse::kPartial,
                           .accept = std::move(accept),
                           .unproved = trial.proved_by_another ? 1U : 0U});
  return group_name(outcome);
}

}  // namespace

std::uint64_t Tally::runs() const {
  std::uint64_t sum = 0;
  for (const Seeds& range : seeds) sum += range.count;
  return sum;
}

std::uint64_t Tally::runs_that_end(const std::string& verdict) const {
  const auto found = verdicts.find(verdict);
  return found == verdicts.end() ? 0 : found->second;
}

std::uint64_t Tally::failures() const {
  std::uint64_t sum = 0;
  for (const FailureGroup& group : groups) sum += group.count;
  return sum;
}

WarningGroups Tally::unblamed_warnings() const {
  WarningGroups left = warnings;
  for (const FailureGroup& group : groups) {
    std::erase_if(left, [&](const WarningGroup& each) {
      return is_blamed(each.warning, group.outcome.blame);
    });
  }
  return left;
}

AcceptedGroups Tally::accepted_that_occurred() const {
  AcceptedGroups occurred = accepted;
  std::erase_if(occurred, [](const AcceptedGroup& group) { return group.count == 0; });
  return occurred;
}

void Tally::add(Trial trial, const PlannedInput& input) {
  const std::string result = add_findings(*this, trial, input, input.subject);
  // So that the sums do not depend on which run a shard came to prove.
  const replay::Outcome& outcome = trial.suspicion ? *trial.suspicion : trial.outcome;
  ++seeds.back().count;
  repeated += trial.repeated ? 1 : 0;
  steps += outcome.steps;
  digest += keyed_draw(outcome.digest, std::to_string(outcome.seed));
  ++verdicts[result == kAcceptedRuns ? result
                                     : std::string(replay::name_of(trial.outcome.verdict))];
  times_us[result] += trial.real_us;
  add_counts(faults, outcome.faults);
  add_counts(rare_paths, outcome.rare_paths);
  coverage.add(outcome);
  add_warnings(warnings, outcome, input.subject);
}

EarlierRun& Tally::add_earlier(Trial trial, const PlannedInput& input, const Subject& subject) {
  const std::string result = add_findings(*this, trial, input, subject);
  times_us[result] += trial.real_us;
  earlier.push_back({.seed = trial.outcome.seed, .digest = trial.outcome.digest, .now = result});
  return earlier.back();
}

void Tally::add_counts_of(const Tally& other) {
  repeated += other.repeated;
  steps += other.steps;
  digest += other.digest;
  add_counts(verdicts, other.verdicts);
  add_counts(faults, other.faults);
  add_counts(rare_paths, other.rare_paths);
}

void Tally::merge(const Tally& other) {
  for (const Seeds& range : other.seeds) {
    if (std::ranges::any_of(seeds, [&](const Seeds& own) { return own.overlaps(range); })) {
      throw InputError("some of its seeds of " + path + " are in an earlier report too");
    }
    seeds.push_back(range);
  }
  std::ranges::sort(seeds, {}, &Seeds::first);
  stop = std::max(stop, other.stop);
  if (guide && other.guide) guide->merge(*other.guide);
  add_counts_of(other);
  coverage.merge(other.coverage);
  merge_warnings(warnings, other.warnings);
  merge_accepted(accepted, other.accepted);
  earlier.insert(earlier.end(), other.earlier.begin(), other.earlier.end());
  std::ranges::stable_sort(earlier, {}, &EarlierRun::seed);
  for (const auto& [name, time_us] : other.times_us) times_us[name] += time_us;
  for (const FailureGroup& group : other.groups) add_group(groups, group);
  std::ranges::sort(groups, {},
                    [](const FailureGroup& group) { return Route::of(group.outcome).number(); });
}

}  // namespace lowtide::tools
