// Options as data, so that flags and the tables of a settings file can override each other.
#pragma once

#include <filesystem>

#include "lowtide/tools/cli/syntax.h"

namespace lowtide::tools {

struct Setting {
  std::string option{};  ///< "--seeds".
  /// A flag that is on has one, which is empty. With none, it only overrides another setting.
  std::vector<std::string> values{};
  std::string feed{};   ///< Of --feed: the name. Its value is then the file.
  std::string place{};  ///< "lowtide.toml:3: seeds", or empty if it is from the command line.
  std::filesystem::path folder{};  ///< Where its relative paths start.
};

using Settings = std::vector<Setting>;

/// What the settings file calls an option: "seeds" for "--seeds", "profile" for "--like".
std::string key_of_option(const std::string& option);

bool has_option(const Settings& settings, std::string_view option);
void drop_options(Settings& settings, const std::vector<std::string_view>& options);
/// `upper`, and those of `lower` that it does not replace or contradict.
Settings overridden(Settings lower, const Settings& upper);

/// Gives the syntax the settings that it knows, with paths that hold in `folder`. Throws
/// InputError.
void apply_settings(const Settings& settings, const Syntax& syntax,
                    const std::filesystem::path& folder);

/// Declares the parameters of `checked`, which must outlive `syntax`, so that their values go to
/// `given` too.
void declare_as_settings(Syntax& syntax, const Syntax& checked, Settings& given);

}  // namespace lowtide::tools
