// Finds what comes with Lowtide, wherever it is installed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace lowtide::tools {

/// It lies beside the Python module or a program that is not installed, and else under `share`.
std::optional<std::filesystem::path> installed_file(const std::string& name);

/// lowtide-agent.jar lies beside it. Throws InputError.
std::string lowtide_jar();

}  // namespace lowtide::tools
