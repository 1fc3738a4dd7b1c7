#include "lowtide/tools/cli/input_names.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/run/yaml_frontend.h"
#include "lowtide/scenarios/yaml/node.h"

namespace lowtide::tools {
namespace {

namespace yaml = scenarios::yaml;

constexpr std::string_view kModulePrefix = "-m ";

bool has_key(const yaml::Node& node, std::string_view key) {
  return node.shape == yaml::Node::Shape::kMap && node.find(key) != nullptr;
}

/// A scenario has a `version`, and its pipeline is a list of transforms with a `kind`.
bool has_beams_shape(const yaml::Node& root) {
  if (!has_key(root, "pipeline") || has_key(root, "version")) return false;
  const yaml::Node& pipeline = *root.find("pipeline");
  const auto has_type = [](const yaml::Node& node) { return has_key(node, "type"); };
  return has_type(pipeline) || has_key(pipeline, "transforms") ||
         std::ranges::any_of(pipeline.children, has_type);
}

/// For a Jinja template, which is not YAML until Beam has rendered it, and for a syntax error.
bool has_beams_lines(const std::string& text) {
  bool found = false;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("version:")) return false;
    line.erase(0, line.find_first_not_of(" -{"));
    found = found || line.starts_with("type:") || line.starts_with("transforms:") || line[0] == '%';
  }
  return found;
}

}  // namespace

void declare_inputs(Syntax& syntax, std::vector<std::string>& paths, bool many) {
  const auto take_file = [&paths](const std::string& path) {
    if (path.empty()) throw InputError("the value is empty");
    paths.push_back(path);
  };
  const auto take_module = [&paths](const std::string& name) {
    if (name.empty()) throw InputError("the value is empty");
    paths.push_back(std::string(kModulePrefix) + name);
  };
  syntax
      .option("INPUT", "",
              "A scenario (.yaml), or a Beam program (.py, .yaml, .jar, CLASS, CLASS#METHOD) whose "
              "own arguments follow --",
              take_file)
      .repeated = many;
  syntax.option("-m,--module", "MODULE", "A Beam program, as `python -m` names it", take_module)
      .repeated = many;
}

const std::vector<std::string>& some_inputs(const std::vector<std::string>& paths) {
  if (paths.empty()) throw InputError("INPUT is required: give a file, or -m MODULE");
  return paths;
}

const std::string& only_input(const std::vector<std::string>& paths) {
  if (some_inputs(paths).size() > 1) {
    throw InputError(fmt::format("'{}' and '{}' are two inputs; a program's arguments follow --",
                                 paths[0], paths[1]));
  }
  return paths.front();
}

std::string_view module_of(std::string_view path) {
  return path.starts_with(kModulePrefix) ? path.substr(kModulePrefix.size()) : "";
}

std::vector<std::string> input_words(const std::string& path) {
  if (module_of(path).empty()) return {path};
  return {"-m", std::string(module_of(path))};
}

bool is_beam_yaml(const std::string& path) {
  std::error_code error;
  if (!scenarios::yaml_frontend()->accepts(path) ||
      std::filesystem::file_size(path, error) > yaml::kMostFileBytes || error) {
    return false;
  }
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  try {
    return has_beams_shape(yaml::parse(text.view()));
  } catch (const yaml::Mistake&) {
    return has_beams_lines(text.str());
  }
}

bool is_python_input(const std::string& path) {
  return !module_of(path).empty() || path.ends_with(".py") ||
         path.find(".py::") != std::string::npos || is_beam_yaml(path);
}

}  // namespace lowtide::tools
