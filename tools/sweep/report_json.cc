// A sweep's report as JSON. It holds all of a Report, so that it can be merged and resumed.
#include <filesystem>

#include "lowtide/replay/text/names.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {
namespace {

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json drain_json(const std::optional<sim::Moment>& drain) {
  if (!drain) return {};
  return Json::object().set(drain->unit == sim::Moment::Unit::kTime ? "at_us" : "at_step",
                            drain->value);
}

Json acceptance_json(const Acceptance& acceptance) {
  return with_place(Json::object()
                        .set("transform", acceptance.transform)
                        .set("cause", acceptance.cause)
                        .set("reason", acceptance.reason)
                        .set("fails_assertion", acceptance.fails_assertion)
                        .set("input", text_or_null(acceptance.input)),
                    acceptance.file, acceptance.line);
}

Json accepted_json(const AcceptedGroup& group) {
  const bool occurred = group.count != 0;
  return acceptance_json(group.acceptance)
      .set("expected", group.expected)
      .set("count", group.count)
      .set("seed", occurred ? Json(group.seed) : Json())
      .set("finding", occurred ? blame_entry_json(group.finding) : Json())
      .set("reproduce", text_or_null(group.reproduce));
}

Json earlier_json(const EarlierRun& run) {
  return Json::object()
      .set("seed", run.seed)
      .set("digest", digest_text(run.digest))
      .set("was", run.was)
      .set("now", run.now)
      .set("forgotten", run.forgotten);
}

Json group_json(const FailureGroup& group) {
  return outcome_json(group.outcome)
      .set("name", group.name)
      .set("count", group.count)
      .set("unproved", group.unproved)
      .set("exit_code", static_cast<int>(group.code))
      .set("reproduce", group.reproduce)
      .set("recording", text_or_null(group.recording))
      .set("output", text_or_null(group.log))
      .set("shrunk_recording", text_or_null(group.shrunk_recording))
      .set("needs", Json::array_of(group.needs))
      .set("runner", Json::array_of(group.runner))
      .set("drain", drain_json(group.drain))
      .set("beside_accepted", group.beside_accepted)
      .set("to_accept", text_or_null(group.accept));
}

Json warning_json(const WarningGroup& group) {
  return blame_entry_json(group.warning)
      .set("count", group.count)
      .set("seed", group.seed)
      .set("reproduce", group.reproduce);
}

Json time_or_null(const std::optional<Micros>& time_us) {
  return time_us ? Json(*time_us) : Json();
}

Json explored_json(const Coverage& coverage) {
  Json variations = Json::object();
  for (const auto& [transform, counts] : coverage.variations)
    variations.set(transform, Json::object_of(counts));
  return Json::object()
      .set("horizon_us", time_or_null(coverage.horizon_us))
      .set("job_ends", coverage.job_ends)
      .set("drained_runs", coverage.drained_runs)
      .set("first_drain_us", time_or_null(coverage.first_drain_us))
      .set("last_drain_us", time_or_null(coverage.last_drain_us))
      .set("last_fault_us", time_or_null(coverage.last_fault_us))
      .set("longest_run_us", coverage.longest_run_us)
      .set("variations", std::move(variations))
      .set("transforms", Json::array_of(coverage.transforms))
      .set("compared", Json::array_of(coverage.compared));
}

Json notes_json(const Coverage& coverage) {
  Json notes = Json::array();
  for (const auto& [pattern, group] : coverage.notes) {
    notes.push(
        Json::object().set("text", group.text).set("runs", group.runs).set("seed", group.seed));
  }
  return notes;
}

Json guide_json(const std::optional<Guide>& guide) {
  if (!guide) return {};
  return Json::object()
      .set("leads", Json::array_of(guide->saved_leads()))
      .set("round", Json::array_of(guide->saved_round()));
}

Json tally_json(const Tally& tally) {
  Json seeds = Json::array();
  for (const Seeds& range : tally.seeds) {
    seeds.push(Json::object()
                   .set("first", range.first)
                   .set("stride", range.stride)
                   .set("count", range.count));
  }
  Json failures = Json::array();
  for (const FailureGroup& group : tally.groups) failures.push(group_json(group));
  Json warnings = Json::array();
  for (const WarningGroup& group : tally.warnings) warnings.push(warning_json(group));
  Json accepted = Json::array();
  for (const AcceptedGroup& group : tally.accepted) accepted.push(accepted_json(group));
  Json earlier = Json::array();
  for (const EarlierRun& run : tally.earlier) earlier.push(earlier_json(run));
  return Json::object()
      .set("path", tally.path)
      .set("identity", digest_text(tally.identity))
      .set("seeds", std::move(seeds))
      .set("stopped", text_or_null(kStopNames.at(static_cast<std::size_t>(tally.stop))))
      .set("verdicts", Json::object_of(tally.verdicts))
      .set("repeated", tally.repeated)
      .set("steps", tally.steps)
      .set("runs_digest", digest_text(tally.digest))
      .set("faults", Json::object_of(tally.faults))
      .set("rare_paths", Json::object_of(tally.rare_paths))
      .set("explored", explored_json(tally.coverage))
      .set("sinks", Json::object_of(tally.coverage.sinks))
      .set("notes", notes_json(tally.coverage))
      .set("warnings", std::move(warnings))
      .set("accepted", std::move(accepted))
      .set("earlier", std::move(earlier))
      .set("failures", std::move(failures))
      .set("guide", guide_json(tally.guide));
}

Json headline_json(const Report& report, std::uint64_t runs_digest) {
  Json headline = verdictless_json().set("verdict", replay::name_of(report.verdict()));
  const FailureGroup* first = report.first_failure();
  if (first == nullptr) return headline.set("digest", digest_text(runs_digest));
  return headline.set("seed", first->outcome.seed)
      .set("digest", digest_text(first->outcome.digest))
      .set("blame", blame_json(first->outcome.blame))
      .set("needs", Json::array_of(first->needs))
      .set("reproduce", first->reproduce)
      .set("recording", text_or_null(first->recording));
}

}  // namespace

Json report_json(const Report& report) {
  Tally total;
  std::uint64_t runs = 0;
  Json inputs = Json::array();
  Json warnings = Json::array();
  for (const Tally& tally : report.tallies) {
    total.add_counts_of(tally);
    runs += tally.runs();
    for (const auto& [name, count] : tally.coverage.sinks) total.coverage.sinks[name] += count;
    inputs.push(tally_json(tally));
    for (const WarningGroup& group : tally.warnings) {
      warnings.push(warning_json(group).set("input", tally.path));
    }
  }
  Json stale = Json::array();
  for (const StaleAcceptance& each : report.stale()) stale.push(acceptance_json(each.acceptance));
  return headline_json(report, total.digest)
      .set("warnings", std::move(warnings))
      .set("stale", std::move(stale))
      .set("format", kReportFormat)
      .set("runs", runs)
      .set("runs_digest", digest_text(total.digest))
      .set("verdicts", Json::object_of(total.verdicts))
      .set("faults", Json::object_of(total.faults))
      .set("rare_paths", Json::object_of(total.rare_paths))
      .set("sinks", Json::object_of(total.coverage.sinks))
      .set("inputs", std::move(inputs));
}

Json times_json(const Report& report) {
  Json times = Json::object();
  for (const Tally& tally : report.tallies) {
    times.set(digest_text(tally.identity), Json::object_of(tally.times_us));
  }
  return times;
}

std::string times_beside(const std::string& report_path) {
  return std::filesystem::path(report_path).replace_extension(".times");
}

}  // namespace lowtide::tools
