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
    case Stop::kEarlierFailure:
      return "as an earlier failure is still there; --keep-going runs all the seeds";
    case Stop::kUnfinished:
      return "by an interruption; add --resume to go on";
  }
  return "";
}

std::string earlier_text(const EarlierRun& run) {
  const std::string seed = fmt::format("seed {}", run.seed);
  if (run.now == run.was) return seed + " still fails";
  if (run.now == kAcceptedRuns) return seed + " still fails, which is accepted";
  if (run.failed()) return fmt::format("{} now fails in another way; it was {}", seed, run.was);
  return fmt::format("{} now passes, and is {}; it was {}", seed,
                     run.forgotten ? "forgotten" : "kept for the options that it failed with",
                     run.was);
}

std::string finding_name(std::string_view start, const Acceptance& acceptance) {
  return fmt::format("{}{}{}", start, acceptance.transform.empty() ? ": " : " in ",
                     cause_text({acceptance.transform, acceptance.cause}));
}

Text tally_text(const Tally& tally, bool verbose) {
  Text text;
  text.add(tally.path, Style::kStrong).add(": ");
  text.line(seeds_text(tally), tally.groups.empty() ? Style::kGood : Style::kBad);
  text.append(fields_text(stop_fields(tally)));
  for (const FailureGroup& group : tally.groups) text.line().append(group_text(group));
  for (const WarningGroup& group : tally.unblamed_warnings())
    text.line().append(warning_text(group));
  for (const AcceptedGroup& group : tally.accepted_that_occurred())
    text.line().append(accepted_text(group));
  if (tally.runs() == 0 && !tally.earlier.empty()) return text;
  if (!tally.groups.empty() || !tally.warnings.empty() || !tally.accepted_that_occurred().empty())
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
  std::uint64_t accepted = 0;
  for (const Tally& tally : report.tallies) {
    runs += tally.runs() + tally.earlier.size();
    accepted += tally.accepted_that_occurred().size();
    failures += tally.failures();
    warnings += tally.unblamed_warnings().size();
  }
  std::string totals = fmt::format("{} in {}", replay::format_count(failures, "failure"),
                                   replay::format_count(runs, "run"));
  if (accepted != 0) totals += ", " + replay::format_count(accepted, "accepted finding");
  if (const std::size_t stale = report.stale().size(); stale != 0) {
    totals += ", " + replay::format_count(stale, "stale acceptance");
  }
  if (warnings == 0) return totals;
  return fmt::format("{}, with {}; --strict fails on any", totals,
                     replay::format_count(warnings, "warning"));
}

std::string seeds_text(const Tally& tally) {
  const std::string seeds = replay::format_count(tally.runs(), tally.guide ? "guided run" : "seed");
  return tally.runs() == 0 ? seeds : seeds + ": " + counts_text(tally.verdicts);
}

std::string runs_text(std::uint64_t runs, std::uint64_t first_seed) {
  return fmt::format("{}, first seed {}", replay::format_count(runs, "run"), first_seed);
}

Fields stop_fields(const Tally& tally) {
  Fields fields;
  for (const EarlierRun& run : tally.earlier) fields.push_back({"earlier", earlier_text(run)});
  if (tally.stop != Stop::kNone) fields.push_back({"stopped", stop_text(tally.stop)});
  if (!tally.has_all_shards()) {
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
  if (group.unproved != 0) {
    fields.push_back(
        {"alike", fmt::format("{} of these stopped as soon as {} looked stuck in this way",
                              group.unproved, group.unproved == 1 ? "it" : "they")});
  }
  if (shrunk) fields.push_back({"shrunk", group.shrunk_recording});
  if (!group.recording.empty()) fields.push_back({"recording", group.recording});
  if (!group.log.empty()) fields.push_back({"output", group.log});
  fields.push_back({"reproduce", group.reproduce});
  if (!group.accept.empty()) fields.push_back({"to accept", group.accept});
  return fields;
}

std::string accepted_name(const AcceptedGroup& group) {
  return finding_name("accepted", group.acceptance);
}

Fields accepted_fields(const AcceptedGroup& group) {
  const replay::Blame& finding = group.finding;
  Fields fields = {{"reason", group.acceptance.reason}};
  if (!finding.detail.empty()) fields.push_back({"what", finding.detail});
  if (!finding.file.empty()) fields.push_back({"where", place_text(finding.file, finding.line)});
  fields.push_back({"reproduce", group.reproduce});
  return fields;
}

std::string stale_name(const StaleAcceptance& stale) {
  return finding_name("stale acceptance", stale.acceptance);
}

Fields stale_fields(const StaleAcceptance& stale) {
  const Acceptance& acceptance = stale.acceptance;
  std::string advice = "If it is fixed, delete the acceptance.";
  if (!stale.similar.empty()) advice += fmt::format(" Or is it meant for {}?", stale.similar);
  if (acceptance.input.empty()) advice += " If it is for a test, name that as its `input`.";
  return {{"what",
           "this accepted finding no longer occurs in " + replay::format_count(stale.runs, "run")},
          {"reason", acceptance.reason},
          {"where", place_text(acceptance.file, acceptance.line)},
          {"try", advice}};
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
  if (tally.runs() != 0 && tally.runs_that_end(kAcceptedRuns) == tally.runs()) {
    fields.push_back(
        {"note",
         "every run had an accepted failure; a run that fails early tests nothing after that"});
  }
  if (tally.guide) {
    fields.push_back({"guided", replay::format_count(tally.guide->sights(), "mark") +
                                    ", branches and combinations were reached"});
  }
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

Text accepted_text(const AcceptedGroup& group) {
  return Text()
      .add(accepted_name(group), Style::kStrong)
      .line(" (" + runs_text(group.count, group.seed) + ")")
      .append(fields_text(accepted_fields(group)));
}

Text stale_text(const StaleAcceptance& stale) {
  return Text().line(stale_name(stale), Style::kWarning).append(fields_text(stale_fields(stale)));
}

Text report_text(const Report& report, bool verbose) {
  Text text;
  for (const Tally& tally : report.tallies) text.append(tally_text(tally, verbose)).line();
  for (const StaleAcceptance& stale : report.stale()) text.append(stale_text(stale)).line();
  if (!report.page.empty()) text.line("wrote " + report.page);
  return text.add(replay::name_of(report.verdict()), style_of(report.verdict()))
      .line(": " + totals_text(report));
}

}  // namespace lowtide::tools
