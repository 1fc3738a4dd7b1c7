// What a whole report comes to.
#include "lowtide/tools/sweep/report.h"

#include <algorithm>

#include "lowtide/scenarios/yaml/spelling.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/sweep/github.h"

namespace lowtide::tools {
namespace {

std::string finding_like(const Acceptance& acceptance, const Tally& tally) {
  std::vector<std::string> found;
  for (const FailureGroup& group : tally.groups) {
    for (const replay::Blame& blame : group.outcome.blame) found.push_back(cause_text(blame));
  }
  for (const WarningGroup& group : tally.warnings) found.push_back(cause_text(group.warning));
  return std::string(scenarios::yaml::nearest(cause_text({acceptance.transform, acceptance.cause}),
                                              {found.begin(), found.end()}));
}

/// An acceptance may hold for several inputs, and needs to occur in only one.
std::optional<StaleAcceptance> if_stale(const AcceptedGroup& group,
                                        const std::vector<Tally>& tallies) {
  StaleAcceptance stale{group.acceptance};
  for (const Tally& tally : tallies) {
    for (const AcceptedGroup& each : tally.accepted) {
      if (!each.same_as(group) || each.acceptance.line != group.acceptance.line) continue;
      const bool whole = tally.stop <= Stop::kTime && !tally.cut_short() && tally.has_all_shards();
      const bool ran =
          std::ranges::count(tally.groups, ExitCode::kBadInput, &FailureGroup::code) == 0;
      if (each.count != 0 || !whole || !ran) return {};
      stale.runs += tally.runs();
      if (stale.similar.empty()) stale.similar = finding_like(group.acceptance, tally);
    }
  }
  return stale;
}

}  // namespace

const FailureGroup* Report::first_failure() const {
  const FailureGroup* unjudged = nullptr;
  for (const Tally& tally : tallies) {
    for (const FailureGroup& group : tally.groups) {
      if (group.code != ExitCode::kInconclusive && group.code != ExitCode::kUnsupported) {
        return &group;
      }
      if (unjudged == nullptr) unjudged = &group;
    }
  }
  return unjudged;
}

ExitCode Report::code() const {
  if (const FailureGroup* failure = first_failure()) return failure->code;
  const bool in_doubt = std::ranges::any_of(tallies, &Tally::cut_short);
  return in_doubt ? ExitCode::kInconclusive : ExitCode::kOk;
}

replay::Verdict Report::verdict() const {
  if (const FailureGroup* failure = first_failure()) return failure->outcome.verdict;
  return code() == ExitCode::kOk ? replay::Verdict::kOk : replay::Verdict::kInconclusive;
}

std::vector<StaleAcceptance> Report::stale() const {
  std::vector<StaleAcceptance> all;
  std::set<std::tuple<std::uint32_t, std::string, std::string>> seen;
  for (const Tally& tally : tallies) {
    for (const AcceptedGroup& group : tally.accepted) {
      const Acceptance& each = group.acceptance;
      if (!group.expected || !seen.emplace(each.line, each.transform, each.cause).second) continue;
      if (auto found = if_stale(group, tallies)) all.push_back(std::move(*found));
    }
  }
  return all;
}

void Report::merge(const Report& other) {
  for (const Tally& tally : other.tallies) {
    const auto same = std::ranges::find(tallies, tally.identity, &Tally::identity);
    if (same == tallies.end()) {
      tallies.push_back(tally);
    } else {
      same->merge(tally);
    }
  }
}

ExitCode present_report(const Report& report, Console& console, const ReportOptions& options,
                        const std::vector<std::string>& inputs) {
  const Text text = report_text(report, options.verbose);
  console.print(on_github() ? without_workflow_commands(text) : text);
  console.result(report_json(report));
  if (on_github() && !options.no_github) report_to_github(report, console);
  if (!options.junit.empty()) write_output(options.junit, report_junit(report), inputs);
  if (!options.markdown.empty()) {
    write_output(options.markdown, report_markdown(report, std::string::npos), inputs);
  }
  return report.code();
}

}  // namespace lowtide::tools
