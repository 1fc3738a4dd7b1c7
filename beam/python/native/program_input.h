// A Beam program as a recording describes it: by its path and the fingerprints of its sources.
#pragma once

#include "lowtide/replay/run_spec.h"

namespace lowtide::python {

inline constexpr const char* kProgramKind = "beam";

/// Paths are relative to the working directory. Throws InputError if a source cannot be read.
replay::Input program_input(const std::string& path, const std::vector<std::string>& arguments,
                            const std::vector<std::string>& sources);

/// Throws InputError if a source is no longer what it was.
void check_sources(const replay::Input& input);

}  // namespace lowtide::python
