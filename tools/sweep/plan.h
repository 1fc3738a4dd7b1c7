// What a sweep is to do, from its command line and the project's settings.
#pragma once

#include "lowtide/tools/cli/frontends.h"
#include "lowtide/tools/sweep/accepted.h"
#include "lowtide/tools/sweep/options.h"

namespace lowtide::tools {

struct SweepRequest {
  std::vector<std::string> paths{};
  std::vector<std::string> arguments{};
  Settings flags{};
  SweepOptions options{};  ///< With what `declare_flags` sets.
  std::string settings_file{};
  bool no_settings = false;
  std::vector<std::string> ignored_keys{};
};

struct PlannedInput {
  Subject subject{};
  std::string name{};  ///< As `input_name` gives it.
  Seeds seeds{};
  bool keep_going = false;
  bool shrink = true;
  AcceptedGroups accepted{};
  std::string accept_table{};  ///< "tool.lowtide.accept". Empty without a settings file.
};

struct SweepPlan {
  std::vector<PlannedInput> inputs{};
  SweepOptions options{};
  std::string settings_file{};  ///< Absolute, or empty.
  std::string note{};           ///< Which settings it has, and where it runs.

  /// All that the sweep reads, as far as is known.
  std::vector<std::string> files() const;
};

/// Without a settings file, it has only its folder: the working one. Throws InputError.
Project project_of(const SweepRequest& request);

/// Loads the inputs. If they run in the folder of the settings, it makes that the working folder.
/// Throws InputError.
SweepPlan plan_sweep(const SweepRequest& request, const Frontends& frontends);

}  // namespace lowtide::tools
