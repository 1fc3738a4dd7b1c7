#include "lowtide/tools/settings/paths.h"

#include <algorithm>
#include <sstream>

#include "lowtide/scenarios/yaml/spelling.h"
#include "lowtide/tools/cli/input_names.h"

namespace lowtide::tools {

std::string rebased_path(const std::string& path, const std::filesystem::path& from,
                         const std::filesystem::path& to) {
  if (from == to || path.empty() || path.starts_with('/')) return path;
  return (from / path).lexically_normal().lexically_proximate(to);
}

std::string rebased_classpath(const std::string& classpath, const std::filesystem::path& from,
                              const std::filesystem::path& to) {
  if (classpath.starts_with('@')) return "@" + rebased_path(classpath.substr(1), from, to);
  std::string rebased;
  std::istringstream entries(classpath);
  for (std::string entry; std::getline(entries, entry, ':');) {
    rebased += (rebased.empty() ? "" : ":") + rebased_path(entry, from, to);
  }
  return rebased;
}

std::string file_of_input(const std::string& input) {
  if (!module_of(input).empty()) return "";
  std::string file = input.substr(0, input.find("::"));
  const std::string plain = scenarios::yaml::canonical(file);
  const bool has_extension =
      std::ranges::any_of(std::array{".py", ".yaml", ".yml", ".jar"},
                          [&](const char* extension) { return plain.ends_with(extension); });
  if (!has_extension && file.find('/') >= file.find('#')) file.clear();
  return file;
}

std::string rebased_input(const std::string& input, const std::filesystem::path& from,
                          const std::filesystem::path& to) {
  const std::string file = file_of_input(input);
  return rebased_path(file, from, to) + input.substr(file.size());
}

std::string input_name(const std::string& input, const std::filesystem::path& from,
                       const std::filesystem::path& root) {
  const std::string file = file_of_input(input);
  if (file.empty()) return input;
  return (from / file).lexically_normal().lexically_proximate(root).string() +
         input.substr(file.size());
}

bool is_test_input(const std::string& input) {
  return input.find(".py::") != std::string::npos ||
         (file_of_input(input).empty() && input.find('#') != std::string::npos);
}

bool is_part_of_input(const std::string& name, const std::string& whole) {
  if (!name.starts_with(whole)) return false;
  const std::string rest = name.substr(whole.size());
  return rest.empty() || rest.starts_with("::") || rest.starts_with('#') || rest.starts_with('[');
}

}  // namespace lowtide::tools
