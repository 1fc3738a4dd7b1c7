// What a run found, as labelled fields: what went wrong, where, what the runner did, what to
// change.
#pragma once

#include "lowtide/replay/outcome.h"
#include "lowtide/tools/cli/console.h"

namespace lowtide::tools {

/// A terminal and a page show the same fields.
struct Field {
  std::string label;
  std::string value;
};
using Fields = std::vector<Field>;

Text fields_text(const Fields& fields);
/// Breaks a list after its commas, to fit beside a field's label.
std::string wrapped_list(std::string list);

/// "job.py:12", or nothing if the file is not known.
std::string place_text(const std::string& file, std::uint32_t line);
/// "Count (job.py:12)", without the file's folder.
std::string placed_name(const std::string& name, const std::string& file, std::uint32_t line);
/// "Count: endless-timer-loop".
std::string cause_text(const replay::Blame& blame);

/// Whether the blame has an entry of the warning's transform and cause, as it has under --strict.
bool is_blamed(const replay::Blame& warning, const std::vector<replay::Blame>& blame);
/// The warnings that the blame does not repeat.
std::vector<replay::Blame> unblamed_warnings(const replay::Outcome& outcome);

/// A line each for the run's drain, its kinds of fault, and what was varied in the transform that
/// is blamed first.
std::vector<std::string> runner_actions(const replay::Outcome& outcome);
/// They make one field, if there are any.
Fields runner_fields(const std::vector<std::string>& actions);

/// The first blame and its place, then `runner`, the advice, the other blame, evidence and notes.
Fields failure_fields(const replay::Outcome& outcome, const Fields& runner);
/// The first blame's label and name, and its place.
Fields culprit_fields(const replay::Outcome& outcome);
/// Those of `where` and `try` that are known.
Fields place_and_advice(const replay::Blame& blame);

}  // namespace lowtide::tools
