// Reads a sweep's report from its JSON, as this release or an earlier one wrote it.
#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/text/names.h"
#include "lowtide/tools/cli/detours.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {
namespace {

using Saved = nlohmann::ordered_json;

std::string saved_text(const Saved& value) {
  return value.is_null() ? "" : value.get<std::string>();
}

std::uint64_t saved_digest(const Saved& value) {
  return std::stoull(value.get<std::string>(), nullptr, 16);
}

template <typename Enum>
Enum saved_enum(const Saved& value) {
  if (value.is_null()) return Enum{};
  for (std::uint8_t number = 0; !replay::name_of(Enum{number}).empty(); ++number) {
    if (replay::name_of(Enum{number}) == saved_text(value)) return Enum{number};
  }
  throw InputError("unknown value " + value.dump());
}

/// For a field that may be null, or that engine revision 1 did not write.
template <typename Value>
Value saved_or_empty(const Saved& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? Value{} : found->get<Value>();
}

replay::Blame saved_blame(const Saved& saved) {
  return {.transform = saved_text(saved.at("transform")),
          .cause = saved_text(saved.at("cause")),
          .detail = saved_text(saved.at("detail")),
          .file = saved_or_empty<std::string>(saved, "file"),
          .line = saved_or_empty<std::uint32_t>(saved, "line"),
          .advice = saved_or_empty<std::string>(saved, "advice"),
          .suspect = saved_or_empty<bool>(saved, "suspect")};
}

replay::Outcome saved_outcome(const Saved& saved) {
  replay::Outcome outcome{.verdict = saved_enum<replay::Verdict>(saved.at("verdict")),
                          .grade = saved_enum<replay::Grade>(saved.at("grade")),
                          .state = saved_enum<JobState>(saved.at("state")),
                          .digest = saved_digest(saved.at("digest"))};
  saved.at("seed").get_to(outcome.seed);
  outcome.detours = parse_detours(saved_or_empty<std::string>(saved, "detours"));
  saved.at("steps").get_to(outcome.steps);
  saved.at("elapsed_us").get_to(outcome.elapsed_us);
  saved.at("evidence").get_to(outcome.evidence);
  saved.at("notes").get_to(outcome.notes);
  saved.at("faults").get_to(outcome.faults);
  saved.at("rare_paths").get_to(outcome.rare_paths);
  for (const auto& [name, count] :
       saved_or_empty<std::map<std::string, std::uint64_t>>(saved, "sinks")) {
    outcome.sinks.push_back({name, count});
  }
  for (const Saved& blame : saved.at("blame")) outcome.blame.push_back(saved_blame(blame));
  for (const Saved& warning : saved.value("warnings", Saved::array())) {
    outcome.warnings.push_back(saved_blame(warning));
  }
  return outcome;
}

std::optional<sim::Moment> saved_drain(const Saved& saved) {
  if (saved.is_null()) return {};
  const bool timed = saved.contains("at_us");
  return sim::Moment{timed ? sim::Moment::Unit::kTime : sim::Moment::Unit::kStep,
                     saved.at(timed ? "at_us" : "at_step").get<std::int64_t>()};
}

AcceptedGroup saved_accepted(const Saved& saved) {
  const Saved& finding = saved.at("finding");
  return {.acceptance = {.transform = saved_text(saved.at("transform")),
                         .cause = saved_text(saved.at("cause")),
                         .reason = saved_text(saved.at("reason")),
                         .fails_assertion = saved.at("fails_assertion").get<bool>(),
                         .input = saved_text(saved.at("input")),
                         .file = saved_text(saved.at("file")),
                         .line = saved_or_empty<std::uint32_t>(saved, "line")},
          .expected = saved.at("expected").get<bool>(),
          .count = saved.at("count").get<std::uint64_t>(),
          .seed = saved_or_empty<std::uint64_t>(saved, "seed"),
          .finding = finding.is_null() ? replay::Blame{} : saved_blame(finding),
          .reproduce = saved_text(saved.at("reproduce"))};
}

EarlierRun saved_earlier(const Saved& saved) {
  return {.seed = saved.at("seed").get<std::uint64_t>(),
          .digest = saved_digest(saved.at("digest")),
          .was = saved_text(saved.at("was")),
          .now = saved_text(saved.at("now")),
          .forgotten = saved.at("forgotten").get<bool>()};
}

/// A report is whole without its times, so a file that does not hold them is passed over.
void read_times(const std::string& path, Report& report) {
  const Saved saved = Saved::parse(std::ifstream(path), nullptr, false);
  for (Tally& tally : report.tallies) {
    const auto times = saved.find(digest_text(tally.identity));
    if (times == saved.end()) continue;
    for (const auto& [name, time] : times->items()) {
      if (time.is_number_unsigned()) tally.times_us[name] = time.get<Micros>();
    }
  }
}

FailureGroup saved_group(const Saved& saved) {
  return {.name = saved_text(saved.at("name")),
          .count = saved.at("count").get<std::uint64_t>(),
          .code = static_cast<ExitCode>(saved.at("exit_code").get<std::uint8_t>()),
          .outcome = saved_outcome(saved),
          .reproduce = saved_text(saved.at("reproduce")),
          .recording = saved_text(saved.at("recording")),
          .log = saved_text(saved.at("output")),
          .shrunk_recording = saved_text(saved.at("shrunk_recording")),
          .needs = saved.at("needs").get<std::vector<std::string>>(),
          .runner = saved_or_empty<std::vector<std::string>>(saved, "runner"),
          .drain = saved_drain(saved.value("drain", Saved())),
          .beside_accepted = saved_or_empty<bool>(saved, "beside_accepted"),
          .accept = saved_or_empty<std::string>(saved, "to_accept"),
          .unproved = saved_or_empty<std::uint64_t>(saved, "unproved")};
}

std::optional<Micros> saved_time(const Saved& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<Micros>());
}

Coverage saved_coverage(const Saved& tally) {
  if (!tally.contains("explored")) return {};  // Engine revision 1 did not say.
  const Saved& saved = tally.at("explored");
  Coverage coverage{.horizon_us = saved_time(saved.at("horizon_us")),
                    .first_drain_us = saved_time(saved.at("first_drain_us")),
                    .last_drain_us = saved_time(saved.at("last_drain_us")),
                    .last_fault_us = saved_time(saved.at("last_fault_us"))};
  saved.at("job_ends").get_to(coverage.job_ends);
  saved.at("drained_runs").get_to(coverage.drained_runs);
  saved.at("longest_run_us").get_to(coverage.longest_run_us);
  saved.at("variations").get_to(coverage.variations);
  coverage.transforms = saved_or_empty<std::set<std::string>>(saved, "transforms");
  coverage.compared = saved_or_empty<std::set<std::string>>(saved, "compared");
  coverage.sinks = saved_or_empty<std::map<std::string, std::uint64_t>>(tally, "sinks");
  for (const Saved& note : tally.at("notes")) {
    coverage.add(NoteGroup{saved_text(note.at("text")), note.at("runs").get<std::uint64_t>(),
                           note.at("seed").get<std::uint64_t>()});
  }
  return coverage;
}

Tally saved_tally(const Saved& saved) {
  Tally tally{.path = saved_text(saved.at("path")),
              .identity = saved_digest(saved.at("identity")),
              .digest = saved_digest(saved.at("runs_digest")),
              .coverage = saved_coverage(saved)};
  const auto* stop = std::ranges::find(kStopNames, saved_text(saved.at("stopped")));
  if (stop != kStopNames.end()) tally.stop = static_cast<Stop>(stop - kStopNames.begin());
  for (const Saved& range : saved.at("seeds")) {
    Seeds& seeds = tally.seeds.emplace_back();
    range.at("first").get_to(seeds.first);
    range.at("stride").get_to(seeds.stride);
    range.at("count").get_to(seeds.count);
    if (seeds.stride == 0 || seeds.stride > kMostShards)
      throw InputError("a stride is out of range");
  }
  saved.at("verdicts").get_to(tally.verdicts);
  saved.at("repeated").get_to(tally.repeated);
  saved.at("steps").get_to(tally.steps);
  saved.at("faults").get_to(tally.faults);
  saved.at("rare_paths").get_to(tally.rare_paths);
  for (const Saved& group : saved.at("failures")) tally.groups.push_back(saved_group(group));
  for (const Saved& group : saved.value("warnings", Saved::array())) {
    tally.warnings.push_back({saved_blame(group), group.at("count").get<std::uint64_t>(),
                              group.at("seed").get<std::uint64_t>(),
                              saved_text(group.at("reproduce"))});
  }
  for (const Saved& group : saved.value("accepted", Saved::array())) {
    tally.accepted.push_back(saved_accepted(group));
  }
  for (const Saved& run : saved.value("earlier", Saved::array())) {
    tally.earlier.push_back(saved_earlier(run));
  }
  if (const Saved guide = saved.value("guide", Saved()); !guide.is_null()) {
    using Lines = std::vector<std::string>;
    tally.guide = Guide::restore(guide.at("leads").get<Lines>(), guide.at("round").get<Lines>());
  }
  return tally;
}

}  // namespace

Report read_report(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
  try {
    const Saved saved = Saved::parse(file);
    if (saved.at("format") != kReportFormat) throw InputError("a later Lowtide wrote it");
    Report report;
    for (const Saved& tally : saved.at("inputs")) report.tallies.push_back(saved_tally(tally));
    if (report.tallies.empty()) throw InputError("it has no inputs");
    read_times(times_beside(path), report);
    return report;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: cannot read it as a sweep's report: {}", path, error.what()));
  }
}

}  // namespace lowtide::tools
