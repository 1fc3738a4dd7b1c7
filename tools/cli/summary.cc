// Lays out an outcome.
#include "lowtide/tools/cli/summary.h"

#include <fmt/core.h>

#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/detours.h"
#include "lowtide/tools/cli/sink_files.h"

namespace lowtide::tools {

std::string digest_text(std::uint64_t digest) { return replay::format_digest(digest); }

std::string counts_text(const std::map<std::string, std::uint64_t>& counts) {
  std::string text;
  for (const auto& [name, count] : counts) {
    if (count != 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, name);
  }
  return text.empty() ? "none" : text;
}

Style style_of(replay::Verdict verdict) {
  if (verdict == replay::Verdict::kOk) return Style::kGood;
  const bool failed = verdict == replay::Verdict::kWrong || verdict == replay::Verdict::kHang;
  return failed ? Style::kBad : Style::kWarning;
}

Fields count_fields(const std::map<std::string, std::uint64_t>& faults,
                    const std::map<std::string, std::uint64_t>& rare_paths) {
  return {{"struck", wrapped_list(counts_text(faults))},
          {"rare paths", wrapped_list(counts_text(rare_paths))}};
}

Text findings_text(const replay::Outcome& outcome) {
  const std::vector<replay::Blame> warnings = unblamed_warnings(outcome);
  const bool ok = outcome.verdict == replay::Verdict::kOk;
  Text text =
      fields_text(failure_fields(outcome, ok ? Fields() : runner_fields(runner_actions(outcome))));
  for (const replay::Blame& warning : warnings) {
    text.field("warning", cause_text(warning) + "\n" + warning.detail);
    text.append(fields_text(place_and_advice(warning)));
  }
  return text;
}

Text advice_text(const replay::Outcome& outcome) {
  const std::string_view advice = outcome.blame.empty() ? "" : replay::advice_for(outcome.blame[0]);
  return advice.empty() ? Text() : Text().field("try", advice);
}

Text outcome_text(const replay::Outcome& outcome, bool verbose) {
  Text text;
  text.add(replay::name_of(outcome.verdict), style_of(outcome.verdict));
  if (outcome.grade != replay::Grade::kNone) {
    text.add(fmt::format(" ({})", replay::name_of(outcome.grade)));
  }
  text.add(fmt::format(": {}{} after {} and {} of simulated time",
                       has_ended(outcome.state) ? "" : "still ", replay::name_of(outcome.state),
                       replay::format_count(outcome.steps, "step"),
                       replay::format_duration(outcome.elapsed_us)));
  if (outcome.verdict == replay::Verdict::kOk && !outcome.warnings.empty()) {
    text.add(", with ")
        .add(replay::format_count(outcome.warnings.size(), "warning"), Style::kWarning)
        .add("; --strict fails on any");
  }
  text.line().append(findings_text(outcome));
  if (verbose) text.append(fields_text(count_fields(outcome.faults, outcome.rare_paths)));
  if (!outcome.sinks.empty()) text.field("sinks", sinks_text(sink_counts(outcome.sinks)));
  text.field("seed", std::to_string(outcome.seed));
  if (!outcome.detours.empty()) text.field("detours", detours_text(outcome.detours));
  text.field("digest", digest_text(outcome.digest));
  return text;
}

Json with_place(Json object, const std::string& file, std::uint32_t line) {
  object.set("file", file.empty() ? Json() : Json(file))
      .set("line", line == 0 ? Json() : Json(line));
  return object;
}

Json blame_entry_json(const replay::Blame& blame) {
  const std::string_view advice = replay::advice_for(blame);
  const Json entry = Json::object()
                         .set("transform", blame.transform)
                         .set("cause", blame.cause)
                         .set("detail", blame.detail);
  return with_place(entry, blame.file, blame.line)
      .set("suspect", blame.suspect)
      .set("advice", advice.empty() ? Json() : Json(advice));
}

Json blame_json(const std::vector<replay::Blame>& blame) {
  Json list = Json::array();
  for (const replay::Blame& entry : blame) list.push(blame_entry_json(entry));
  return list;
}

Json verdictless_json() {
  return Json::object()
      .set("verdict", {})
      .set("seed", {})
      .set("digest", {})
      .set("blame", Json::array());
}

Json outcome_json(const replay::Outcome& outcome) {
  const bool graded = outcome.grade != replay::Grade::kNone;
  return Json::object()
      .set("verdict", replay::name_of(outcome.verdict))
      .set("seed", outcome.seed)
      .set("digest", digest_text(outcome.digest))
      .set("blame", blame_json(outcome.blame))
      .set("warnings", blame_json(outcome.warnings))
      .set("detours", outcome.detours.empty() ? Json() : Json(detours_text(outcome.detours)))
      .set("grade", graded ? Json(replay::name_of(outcome.grade)) : Json())
      .set("state", replay::name_of(outcome.state))
      .set("steps", outcome.steps)
      .set("elapsed_us", outcome.elapsed_us)
      .set("evidence", Json::array_of(outcome.evidence))
      .set("notes", Json::array_of(outcome.notes))
      .set("faults", Json::object_of(outcome.faults))
      .set("rare_paths", Json::object_of(outcome.rare_paths))
      .set("sinks", Json::object_of(sink_counts(outcome.sinks)));
}

}  // namespace lowtide::tools
