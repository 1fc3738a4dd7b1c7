// Lays out an outcome.
#include "lowtide/tools/cli/summary.h"

#include <fmt/core.h>

#include <utility>

#include "lowtide/replay/text/describe.h"

namespace lowtide::tools {
namespace {

/// Neighbours that differ only in their transform become one entry.
std::vector<replay::Blame> joined_blame(const std::vector<replay::Blame>& all) {
  std::vector<replay::Blame> joined;
  for (const replay::Blame& blame : all) {
    if (!joined.empty() && joined.back().cause == blame.cause &&
        joined.back().detail == blame.detail) {
      joined.back().transform += ", " + blame.transform;
    } else {
      joined.push_back(blame);
    }
  }
  return joined;
}

}  // namespace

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

Text findings_text(const replay::Outcome& outcome) {
  Text text;
  const char* label = "cause";
  for (const replay::Blame& blame : joined_blame(outcome.blame)) {
    text.field(std::exchange(label, "also"), cause_text(blame) + "\n" + blame.detail);
  }
  for (const std::string& evidence : outcome.evidence) text.field("evidence", evidence);
  for (const std::string& note : outcome.notes) text.field("note", note);
  return text;
}

std::string cause_text(const replay::Blame& blame) {
  return blame.transform.empty() ? blame.cause : blame.transform + ": " + blame.cause;
}

Text outcome_text(const replay::Outcome& outcome) {
  Text text;
  text.add(replay::name_of(outcome.verdict), style_of(outcome.verdict));
  if (outcome.grade != replay::Grade::kNone) {
    text.add(fmt::format(" ({})", replay::name_of(outcome.grade)));
  }
  text.line(fmt::format(": {}{} after {} and {} of simulated time",
                        has_ended(outcome.state) ? "" : "still ", replay::name_of(outcome.state),
                        replay::format_count(outcome.steps, "step"),
                        replay::format_duration(outcome.elapsed_us)));
  text.append(findings_text(outcome));
  text.field("faults", counts_text(outcome.faults));
  text.field("seed", std::to_string(outcome.seed));
  text.field("digest", digest_text(outcome.digest));
  return text;
}

Json blame_json(const std::vector<replay::Blame>& blame) {
  Json list = Json::array();
  for (const replay::Blame& entry : blame) {
    list.push(Json::object()
                  .set("transform", entry.transform)
                  .set("cause", entry.cause)
                  .set("detail", entry.detail));
  }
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
      .set("grade", graded ? Json(replay::name_of(outcome.grade)) : Json())
      .set("state", replay::name_of(outcome.state))
      .set("steps", outcome.steps)
      .set("elapsed_us", outcome.elapsed_us)
      .set("evidence", Json::array_of(outcome.evidence))
      .set("notes", Json::array_of(outcome.notes))
      .set("faults", Json::object_of(outcome.faults))
      .set("rare_paths", Json::object_of(outcome.rare_paths));
}

}  // namespace lowtide::tools
