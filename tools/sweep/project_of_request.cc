// Finds, reads and checks the settings that a sweep's command line asks for.
#include <fmt/core.h>

#include "lowtide/scenarios/yaml/spelling.h"
#include "lowtide/tools/sweep/plan.h"

namespace lowtide::tools {
namespace {

/// Options that nothing uses, for their names, types and checks.
struct ScratchOptions {
  ScratchOptions() {
    sweep.declare(of_sweep);
    input.declare(of_input);
  }

  void check(const Settings& settings) const {
    apply_settings(settings, of_sweep, "/");
    apply_settings(settings, of_input, "/");
  }

  SweepOptions sweep;
  InputOptions input;
  Syntax of_sweep;
  Syntax of_input;
};

void ignore_key(Project& project, const std::string& typed) {
  const std::string key = scenarios::yaml::canonical(typed);
  const ScratchOptions scratch;
  std::vector<std::string> keys = {"accept", "arguments"};
  std::string option = "--" + key;
  for (const Syntax* syntax : {&scratch.of_sweep, &scratch.of_input}) {
    for (const Parameter& each : syntax->parameters()) {
      keys.push_back(key_of_option(each.names));
      if (keys.back() == key) option = each.names;
    }
  }
  if (std::ranges::count(keys, key) == 0) {
    throw InputError(fmt::format("--ignore-setting: there is no setting '{}'{}", typed,
                                 scenarios::yaml::suggestion(key, {keys.begin(), keys.end()})));
  }
  const auto ignore_in = [&](auto& table) {
    drop_options(table.settings, {option, key == "drain" ? "--horizon" : ""});
    if (key == "accept") table.accepted.clear();
  };
  ignore_in(project);
  std::ranges::for_each(project.inputs, ignore_in);
}

}  // namespace

Project project_of(const SweepRequest& request) {
  if (request.no_settings && !request.settings_file.empty()) {
    throw InputError("--settings names a file, so --no-settings cannot be given too");
  }
  std::string file = request.settings_file;
  if (file.empty() && !request.no_settings) file = find_settings_file();
  Project project{.folder = std::filesystem::current_path()};
  if (!file.empty()) {
    const ScratchOptions scratch;
    project = read_project(file, {scratch.of_sweep, scratch.of_input});
    scratch.check(project.settings);
    for (const ListedInput& input : project.inputs) ScratchOptions().check(input.settings);
    const Setting failures{"--failures", {"lowtide-failures"}, "", file, project.folder};
    project.settings = overridden({failures}, project.settings);
  }
  for (const std::string& key : request.ignored_keys) ignore_key(project, key);
  return project;
}

}  // namespace lowtide::tools
