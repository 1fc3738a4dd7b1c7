// The whole `lowtide` command, for any program that brings its own kinds of input.
#pragma once

#include "lowtide/scenarios/frontend.h"

namespace lowtide::tools {

/// `arguments` excludes the program's name. Scenarios are always understood; `frontends` adds other
/// kinds of input. Returns the exit code.
int run_command_line(const std::vector<std::string>& arguments,
                     const std::vector<scenarios::Frontend*>& frontends);

}  // namespace lowtide::tools
