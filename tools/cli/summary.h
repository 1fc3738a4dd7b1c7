// An outcome as people read it and as programs do.
#pragma once

#include "lowtide/tools/cli/findings.h"

namespace lowtide::tools {

/// Sixteen hexadecimal digits.
std::string digest_text(std::uint64_t digest);
/// "3 crash, 12 drop", or "none".
std::string counts_text(const std::map<std::string, std::uint64_t>& counts);
Style style_of(replay::Verdict verdict);

/// The help of `--verbose`.
inline constexpr const char* kVerboseHelp = "Also print the counts of faults and rare paths";
Fields count_fields(const std::map<std::string, std::uint64_t>& faults,
                    const std::map<std::string, std::uint64_t>& rare_paths);

/// The blame with what the runner did, the evidence, the notes and the warnings.
Text findings_text(const replay::Outcome& outcome);
/// What to change about the first blame, if that is known.
Text advice_text(const replay::Outcome& outcome);
/// The verdict, the findings, the seed and the digest.
Text outcome_text(const replay::Outcome& outcome, bool verbose = false);

/// Starts with the fields that every command prints. Commands add their own with `set`.
Json outcome_json(const replay::Outcome& outcome);
/// Those fields where there is no run to tell of: null, and an empty `blame`.
Json verdictless_json();
Json blame_json(const std::vector<replay::Blame>& blame);
Json blame_entry_json(const replay::Blame& blame);
/// Adds `file` and `line`, each null if it is not known.
Json with_place(Json object, const std::string& file, std::uint32_t line);

}  // namespace lowtide::tools
