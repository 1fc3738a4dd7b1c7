// The files that commands read and write.
#pragma once

#include "lowtide/replay/files/output_file.h"
#include "lowtide/replay/run_spec.h"

namespace lowtide::tools {

using replay::check_output;
using replay::same_file;
using replay::write_all;
using replay::write_output;

/// The input's own file, and the files that it depends on.
std::vector<std::string> files_of(const replay::Input& input);

/// With its parents, unless it is there. Throws InputError.
void make_folder(const std::string& path);

}  // namespace lowtide::tools
