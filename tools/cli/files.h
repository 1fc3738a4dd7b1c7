// The files that commands read and write.
#pragma once

#include "lowtide/replay/run_spec.h"
#include "lowtide/scenarios/output_file.h"

namespace lowtide::tools {

using scenarios::check_output;
using scenarios::same_file;
using scenarios::write_all;
using scenarios::write_output;

/// The input's own file, and the files that it depends on.
std::vector<std::string> files_of(const replay::Input& input);

/// With its parents, unless it is there. Throws InputError.
void make_folder(const std::string& path);

}  // namespace lowtide::tools
