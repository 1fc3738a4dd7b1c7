// Hands work over to Lowtide's Python package.
#pragma once

#include <string>
#include <vector>

namespace lowtide::tools {

/// Replaces this process with `python -m MODULE ARGUMENTS`, in the first Python that has the
/// module: $LOWTIDE_PYTHON, or else `python` or `python3` from PATH. Returns if none has.
void exec_python_module(const std::string& module, const std::vector<std::string>& arguments);

}  // namespace lowtide::tools
