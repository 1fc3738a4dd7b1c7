// Which file holds the settings.
#include <fmt/core.h>

#include <fstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/yaml/spelling.h"
#include "lowtide/tools/settings/project.h"
#include "lowtide/tools/settings/toml.h"

namespace lowtide::tools {
namespace {

/// A mistake in a file that has nothing for Lowtide is not its business.
bool has_lowtide_table(const std::string& pyproject) {
  const std::string text = read_toml_text(pyproject);
  if (scenarios::yaml::canonical(text).find("tool.lowtide") != std::string::npos) {
    parse_toml(text, pyproject);
  }
  try {
    const TomlValue root = parse_toml(text, pyproject);
    const TomlValue* tool = root.find("tool");
    return tool != nullptr && tool->find("lowtide") != nullptr;
  } catch (const InputError&) {
    return false;
  }
}

/// The file of this name, in any letter case, or else the name itself.
std::filesystem::path file_named(const std::filesystem::path& folder, const std::string& name) {
  std::error_code error;
  if (std::filesystem::exists(folder / name, error)) return folder / name;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (scenarios::yaml::canonical(entry.path().filename().string()) == name) return entry.path();
  }
  return folder / name;
}

}  // namespace

std::string find_settings_file() {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path here = fs::current_path(error);
  for (fs::path folder = here; !folder.empty(); folder = folder.parent_path()) {
    std::string own = file_named(folder, "lowtide.toml").lexically_proximate(here);
    std::string shared = file_named(folder, "pyproject.toml").lexically_proximate(here);
    const bool in_shared = std::ifstream(shared).peek() != EOF && has_lowtide_table(shared);
    const bool has_own = fs::exists(own, error);
    if (has_own && in_shared) {
      throw InputError(fmt::format("{} and {} both hold settings; keep one", own, shared));
    }
    if (has_own) return own;
    if (in_shared) return shared;
    if (fs::exists(folder / ".git", error) || folder == folder.root_path()) break;
  }
  return "";
}

}  // namespace lowtide::tools
