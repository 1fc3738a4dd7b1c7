// A sweep's report for people.
#include <fmt/format.h>

#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {
namespace {

/// Breaks a list after its commas, to fit beside a field's label.
std::string wrapped_list(std::string list) {
  constexpr std::size_t kWidth = 86;
  for (std::size_t start = 0; list.size() - start > kWidth;) {
    const std::size_t comma = list.rfind(", ", start + kWidth);
    if (comma == std::string::npos || comma < start) break;
    list[comma + 1] = '\n';
    start = comma + 2;
  }
  return list;
}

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

Text tally_text(const Tally& tally) {
  Text text;
  text.add(tally.path, Style::kStrong).add(": " + replay::format_count(tally.runs(), "seed"));
  if (tally.runs() != 0) {
    text.add(": ").add(counts_text(tally.verdicts),
                       tally.groups.empty() ? Style::kGood : Style::kBad);
  }
  text.line();
  if (tally.stop != Stop::kNone) text.field("stopped", stop_text(tally.stop));
  if (!tally.seeds.empty() && tally.seeds.size() < tally.seeds.front().stride) {
    text.field("shards", fmt::format("{} of {}", tally.seeds.size(), tally.seeds.front().stride));
  }
  text.append(coverage_text(tally.coverage));
  text.field("struck", wrapped_list(counts_text(tally.faults)));
  text.field("rare paths", wrapped_list(counts_text(tally.rare_paths)));
  text.field("digest", fmt::format("{} ({} run twice to compare)", digest_text(tally.digest),
                                   replay::format_count(tally.repeated, "seed")));
  for (const FailureGroup& group : tally.groups) text.line().append(group_text(group));
  return text;
}

Text closing_text(const Report& report) {
  std::uint64_t runs = 0;
  std::uint64_t failures = 0;
  for (const Tally& tally : report.tallies) {
    runs += tally.runs();
    failures += tally.failures();
  }
  replay::Verdict verdict =
      report.code() == ExitCode::kOk ? replay::Verdict::kOk : replay::Verdict::kInconclusive;
  if (const FailureGroup* first = report.first_failure()) verdict = first->outcome.verdict;
  return Text()
      .add(replay::name_of(verdict), style_of(verdict))
      .line(fmt::format(": {} in {}", replay::format_count(failures, "failure"),
                        replay::format_count(runs, "run")));
}

}  // namespace

Text group_text(const FailureGroup& group) {
  Text text;
  text.add(group.name, style_of(group.outcome.verdict))
      .line(fmt::format(" ({}, first seed {})", replay::format_count(group.count, "run"),
                        group.outcome.seed));
  text.append(findings_text(group.outcome));
  if (!group.shrunk_recording.empty()) {
    text.field("needs", group.needs.empty() ? "no fault, no race and no choice of the runner's"
                                            : fmt::format("{}", fmt::join(group.needs, "\n")));
    text.field("shrunk", group.shrunk_recording);
  }
  if (!group.recording.empty()) text.field("recording", group.recording);
  if (!group.log.empty()) text.field("output", group.log);
  return text.field("reproduce", group.reproduce);
}

Text report_text(const Report& report) {
  Text text;
  for (const Tally& tally : report.tallies) text.append(tally_text(tally)).line();
  return text.append(closing_text(report));
}

}  // namespace lowtide::tools
