// A sweep's report for people.
#include <fmt/format.h>

#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {
namespace {

const char* stop_text(Stop stop) {
  switch (stop) {
    case Stop::kNone:
      return "";
    case Stop::kTime:
      return "the time budget was spent";
    case Stop::kFailures:
      return "at these failures; --keep-going runs all the seeds";
    case Stop::kUnfinished:
      return "by an interruption; add --resume to go on";
  }
  return "";
}

Text tally_text(const Tally& tally, bool verbose) {
  Text text;
  text.add(tally.path, Style::kStrong).add(": ");
  text.line(seeds_text(tally), tally.groups.empty() ? Style::kGood : Style::kBad);
  text.append(fields_text(stop_fields(tally)));
  for (const FailureGroup& group : tally.groups) text.line().append(group_text(group));
  for (const WarningGroup& group : tally.unblamed_warnings())
    text.line().append(warning_text(group));
  if (!tally.groups.empty() || !tally.warnings.empty())
    text.line().line("explored", Style::kStrong);
  text.append(fields_text(explored_fields(tally, verbose)));
  if (verbose) text.append(fields_text(count_fields(tally.faults, tally.rare_paths)));
  return text;
}

}  // namespace

std::string totals_text(const Report& report) {
  std::uint64_t runs = 0;
  std::uint64_t failures = 0;
  std::uint64_t warnings = 0;
  for (const Tally& tally : report.tallies) {
    runs += tally.runs();
    failures += tally.failures();
    warnings += tally.unblamed_warnings().size();
  }
  std::string totals = fmt::format("{} in {}", replay::format_count(failures, "failure"),
                                   replay::format_count(runs, "run"));
  if (warnings == 0) return totals;
  return fmt::format("{}, with {}; --strict fails on any", totals,
                     replay::format_count(warnings, "warning"));
}

std::string seeds_text(const Tally& tally) {
  const std::string seeds = replay::format_count(tally.runs(), "seed");
  return tally.runs() == 0 ? seeds : seeds + ": " + counts_text(tally.verdicts);
}

std::string runs_text(std::uint64_t runs, std::uint64_t first_seed) {
  return fmt::format("{}, first seed {}", replay::format_count(runs, "run"), first_seed);
}

Fields stop_fields(const Tally& tally) {
  Fields fields;
  if (tally.stop != Stop::kNone) fields.push_back({"stopped", stop_text(tally.stop)});
  if (!tally.seeds.empty() && tally.seeds.size() < tally.seeds.front().stride) {
    fields.push_back(
        {"shards", fmt::format("{} of {}", tally.seeds.size(), tally.seeds.front().stride)});
  }
  return fields;
}

Fields group_fields(const FailureGroup& group) {
  const bool shrunk = !group.shrunk_recording.empty();
  const std::string needs = group.needs.empty() ? "no fault, no race and no choice of the runner's"
                                                : fmt::format("{}", fmt::join(group.needs, "\n"));
  Fields fields = failure_fields(group.outcome,
                                 shrunk ? Fields{{"needs", needs}} : runner_fields(group.runner));
  if (shrunk) fields.push_back({"shrunk", group.shrunk_recording});
  if (!group.recording.empty()) fields.push_back({"recording", group.recording});
  if (!group.log.empty()) fields.push_back({"output", group.log});
  fields.push_back({"reproduce", group.reproduce});
  return fields;
}

std::string warning_name(const WarningGroup& group) {
  return (group.warning.transform.empty() ? "warning: " : "warning in ") +
         cause_text(group.warning);
}

Fields warning_fields(const WarningGroup& group) {
  Fields fields = place_and_advice(group.warning);
  fields.insert(fields.begin(), {"what", group.warning.detail});
  fields.push_back({"reproduce", group.reproduce});
  return fields;
}

Fields explored_fields(const Tally& tally, bool verbose) {
  Fields fields = coverage_fields(tally.coverage, verbose);
  fields.push_back({"digest", fmt::format("{} ({} run twice to compare)", digest_text(tally.digest),
                                          replay::format_count(tally.repeated, "seed"))});
  return fields;
}

Text group_text(const FailureGroup& group) {
  return Text()
      .add(group.name, style_of(group.outcome.verdict))
      .line(" (" + runs_text(group.count, group.outcome.seed) + ")")
      .append(fields_text(group_fields(group)));
}

Text warning_text(const WarningGroup& group) {
  return Text()
      .add(warning_name(group), Style::kWarning)
      .line(" (" + runs_text(group.count, group.seed) + ")")
      .append(fields_text(warning_fields(group)));
}

Text report_text(const Report& report, bool verbose) {
  Text text;
  for (const Tally& tally : report.tallies) text.append(tally_text(tally, verbose)).line();
  if (!report.page.empty()) text.line("wrote " + report.page);
  return text.add(replay::name_of(report.verdict()), style_of(report.verdict()))
      .line(": " + totals_text(report));
}

}  // namespace lowtide::tools
