// A Beam program as a recording describes it: by its path and the fingerprints of its sources.
#pragma once

#include "lowtide/replay/run_spec.h"

namespace lowtide::beam {

inline constexpr const char* kProgramKind = "beam";
/// 2025-01-01T00:00:00Z. Programs look back days from now, and some formats refuse old dates.
inline constexpr Micros kProgramStartUs = Micros{1'735'689'600} * kSecond;

/// Paths are relative to the working directory. Throws InputError if a source cannot be read.
replay::Input program_input(const std::string& path, const std::vector<std::string>& arguments,
                            const std::vector<std::string>& sources);

/// Throws InputError if a source is no longer what it was.
void check_sources(const replay::Input& input);

}  // namespace lowtide::beam
