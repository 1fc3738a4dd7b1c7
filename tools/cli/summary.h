// An outcome as people read it and as programs do.
#pragma once

#include "lowtide/replay/outcome.h"
#include "lowtide/tools/cli/console.h"

namespace lowtide::tools {

/// Sixteen hexadecimal digits.
std::string digest_text(std::uint64_t digest);
/// "3 crash, 12 drop", or "none".
std::string counts_text(const std::map<std::string, std::uint64_t>& counts);
Style style_of(replay::Verdict verdict);

/// "Count: endless-timer-loop".
std::string cause_text(const replay::Blame& blame);
/// The blame, the evidence and the notes.
Text findings_text(const replay::Outcome& outcome);
/// The verdict with its blame and evidence, the faults that fired, the seed and the digest.
Text outcome_text(const replay::Outcome& outcome);

/// Starts with the fields that every command prints. Commands add their own with `set`.
Json outcome_json(const replay::Outcome& outcome);
/// Those fields where there is no run to tell of: null, and an empty `blame`.
Json verdictless_json();
Json blame_json(const std::vector<replay::Blame>& blame);

}  // namespace lowtide::tools
