#include "lowtide/tools/sweep/plan.h"

#include <fmt/core.h>

#include "lowtide/scenarios/yaml/spelling.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/settings/paths.h"

namespace lowtide::tools {
namespace {

using Folder = std::filesystem::path;

std::string place_of_option(const Settings& settings, std::string_view option) {
  const auto found = std::ranges::find(settings, option, &Setting::option);
  return found == settings.end() || found->place.empty() ? "" : found->place + ": ";
}

void require_file(const std::string& place, const std::string& file, const Folder& folder) {
  std::error_code error;
  if (file.empty() || std::filesystem::exists(folder / file, error)) return;
  const bool backslash = file.find_first_of("\\\t\n\r\b\f") != std::string::npos;
  throw InputError(fmt::format("{}: there is no {} in {}{}", place,
                               scenarios::yaml::in_quotes(file), folder.string(),
                               backslash ? "; write paths with /" : ""));
}

/// An input of this sweep, before it is loaded.
struct ChosenInput {
  std::string path;  ///< As it is named in the folder `from`.
  Folder from;
  const ListedInput* listed = nullptr;
  Settings settings{};
};

class Planner {
 public:
  explicit Planner(const SweepRequest& request) : request_(request), project_(project_of(request)) {
    if (request.paths.empty()) choose_listed();
    for (const std::string& path : request.paths) choose_named(path);
    // Nothing tells which of a program's arguments are paths.
    const bool moves = request.paths.empty() || std::ranges::any_of(chosen_, [&](const auto& each) {
                         return !place_of_option(each.settings, kArgumentsOption).empty();
                       });
    folder_ = moves ? project_.folder : here_;
  }

  SweepPlan plan(const Frontends& frontends) const {
    std::filesystem::current_path(folder_);
    try {
      SweepPlan plan{.options = sweep_options(), .note = note()};
      if (!project_.file.empty()) plan.settings_file = here_ / project_.file;
      // Each input first: the command may yet start again under Python.
      for (const ChosenInput& input : chosen_) frontends.for_path(path_of(input));
      for (const ChosenInput& input : chosen_)
        load(input, frontends.for_path(path_of(input)), plan);
      return plan;
    } catch (const InputError&) {
      std::filesystem::current_path(here_);
      throw;
    }
  }

 private:
  std::string path_of(const ChosenInput& input) const {
    return rebased_input(input.path, input.from, folder_);
  }

  std::string note() const {
    if (project_.file.empty() || std::ranges::all_of(chosen_, is_unlisted_test)) return "";
    return "with the settings of " + project_.file +
           (folder_ == here_ ? "" : ", and so in " + folder_.string());
  }

  void choose_listed() {
    if (project_.inputs.empty()) {
      throw InputError(fmt::format(
          "INPUT is required: give a file or -m MODULE, or list `inputs` in {}",
          project_.file.empty() ? "lowtide.toml or under [tool.lowtide] in pyproject.toml"
                                : project_.file));
    }
    for (const ListedInput& listed : project_.inputs) {
      require_file(listed.place, file_of_input(listed.name), project_.folder);
      choose({listed.name, project_.folder, &listed});
    }
    for (const Acceptance& each : project_.accepted) {
      require_file(fmt::format("{}:{}: accept", project_.file, each.line),
                   file_of_input(each.input), project_.folder);
    }
  }

  void choose_named(const std::string& path) {
    const std::size_t before = chosen_.size();
    const std::string name = input_name(path, here_, project_.folder);
    for (const ListedInput& listed : project_.inputs) {
      const bool is_java_test = file_of_input(name).empty() && is_part_of_input(name, listed.name);
      if (listed.name == name || is_java_test) choose({path, here_, &listed});
      // Entries of one program may differ only in the arguments that the command line replaces.
      if (chosen_.size() > before && !request_.arguments.empty()) break;
    }
    if (chosen_.size() == before) choose({path, here_});
  }

  static bool is_unlisted_test(const ChosenInput& input) {
    return input.listed == nullptr && is_test_input(input.path);
  }

  void choose(ChosenInput input) {
    Settings settings = project_.settings;
    if (input.listed != nullptr) {
      settings = overridden(settings, input.listed->settings);
    } else if (is_unlisted_test(input) || !project_.inputs.empty()) {
      drop_options(settings, {kArgumentsOption, "--feed", "--until", "--sinks"});
    }
    if (is_unlisted_test(input)) {
      drop_options(settings, {"--drain", "--horizon", "--drain-at", "--drain-at-step",
                              "--cancel-at", "--cancel-at-step", "--mode"});
    }
    input.settings = overridden(settings, request_.flags);
    if (!request_.arguments.empty()) {
      input.settings = overridden(input.settings, {{kArgumentsOption, request_.arguments}});
    }
    for (const Setting& each : input.settings) {
      if (each.feed.empty() || each.place.empty()) continue;
      require_file(each.place, each.values.at(0), each.folder);
    }
    chosen_.push_back(std::move(input));
  }

  SweepOptions sweep_options() const {
    Settings settings = project_.settings;
    // Each test of a suite is a sweep, which would write over the last one's files.
    if (std::ranges::all_of(chosen_, is_unlisted_test)) {
      drop_options(settings, {"--junit", "--markdown", "--time-budget"});
    }
    SweepOptions options = request_.options;
    Syntax syntax;
    options.declare(syntax);
    apply_settings(overridden(settings, request_.flags), syntax, folder_);
    // The report names files in it, and is read from where the command was given.
    if (folder_ != here_) options.folder = (folder_ / options.folder).lexically_normal();
    return options;
  }

  InputOptions input_options(const Settings& settings) const {
    InputOptions options;
    Syntax syntax;
    options.declare(syntax);
    apply_settings(settings, syntax, folder_);
    if (options.drain && options.run.drain) {
      throw InputError(place_of_option(settings, "--drain") +
                       "--drain draws the moment, so it cannot be given too");
    }
    if (options.horizon_us && !options.drain) {
      throw InputError(place_of_option(settings, "--horizon") +
                       "--horizon says how far --drain reaches, so give that too");
    }
    return options;
  }

  void load(const ChosenInput& input, scenarios::Frontend& frontend, SweepPlan& plan) const {
    Settings settings = input.settings;
    if (!frontend.hosts_programs()) {  // A project's profile is for its Beam programs.
      std::erase_if(settings, [](const Setting& each) {
        return each.option == "--like" && !each.place.empty();
      });
    }
    const InputOptions options = input_options(settings);
    const auto given = std::ranges::find(settings, kArgumentsOption, &Setting::option);
    const auto arguments = given == settings.end() ? std::vector<std::string>() : given->values;
    for (replay::RunSpec& spec : options.run.load(frontend, path_of(input), arguments)) {
      const std::string name = input_name(spec.input.path, folder_, project_.folder);
      plan.inputs.push_back(
          {.subject = {.frontend = &frontend,
                       .base = std::move(spec),
                       .options = options.run,
                       .draw_drain = options.drain,
                       .horizon_us = options.horizon_us,
                       .folder = folder_ == here_ ? "" : folder_.lexically_proximate(here_),
                       .guided = options.guided},
           .name = name,
           .seeds = plan.options.seeds_of(options),
           .keep_going = options.keep_going,
           .shrink = !options.no_shrink,
           .accepted = accepted_for(input, name),
           .accept_table = project_.file.empty() ? "" : project_.table_prefix + "accept"});
    }
  }

  /// Whether the sweep has the whole of this input, file or class.
  bool sweeps_all_of(const std::string& name) const {
    return std::ranges::any_of(chosen_, [&](const ChosenInput& each) {
      return is_part_of_input(name, input_name(each.path, each.from, project_.folder));
    });
  }

  /// Of the inputs that the entry at this place lists, or with no place, of all that are listed.
  bool sweeps_all_listed(const std::string& place) const {
    return std::ranges::all_of(project_.inputs, [&](const ListedInput& each) {
      return (!place.empty() && each.place != place) || sweeps_all_of(each.name);
    });
  }

  AcceptedGroups accepted_for(const ChosenInput& input, const std::string& name) const {
    AcceptedGroups groups;
    const auto add = [&](const Acceptance& each, bool expected, bool if_applied) {
      if (each.input.empty()) {
        merge_accepted(groups, {{each, expected, if_applied}});
      } else if (is_part_of_input(name, each.input)) {
        merge_accepted(groups, {{each, sweeps_all_of(each.input)}});
      }
    };
    if (input.listed != nullptr) {
      const bool expected = sweeps_all_listed(input.listed->place);
      for (const Acceptance& each : input.listed->accepted) add(each, expected, false);
    }
    const bool expected = input.listed != nullptr && sweeps_all_listed("");
    const bool if_applied = project_.inputs.empty() && !is_test_input(name);
    for (const Acceptance& each : project_.accepted) add(each, expected, if_applied);
    return groups;
  }

  const SweepRequest& request_;
  const Folder here_ = std::filesystem::current_path();
  const Project project_;
  std::vector<ChosenInput> chosen_;
  Folder folder_;
};

}  // namespace

std::vector<std::string> SweepPlan::files() const {
  std::vector<std::string> files;
  if (!settings_file.empty()) files.push_back(settings_file);
  for (const PlannedInput& input : inputs) {
    std::ranges::move(files_of(input.subject.base.input), std::back_inserter(files));
  }
  return files;
}

SweepPlan plan_sweep(const SweepRequest& request, const Frontends& frontends) {
  return Planner(request).plan(frontends);
}

}  // namespace lowtide::tools
