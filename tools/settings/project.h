// A project's settings: lowtide.toml, or [tool.lowtide] in pyproject.toml. See docs/settings.md.
#pragma once

#include "lowtide/tools/settings/setting.h"

namespace lowtide::tools {

/// A finding that the team knows of.
struct Acceptance {
  std::string transform{};
  std::string cause{};
  std::string reason{};
  /// Whether it also covers a failed assertion of which it is a suspect.
  bool fails_assertion = false;
  std::string input{};  ///< If not empty, it holds for this input and its tests alone.
  std::string file{};   ///< Absolute.
  std::uint32_t line = 0;
};

struct ListedInput {
  std::string name{};  ///< As `input_name` gives it.
  std::string place{};
  Settings settings{};
  std::vector<Acceptance> accepted{};
};

struct Project {
  std::string file{};  ///< As messages name it. Empty if there are no settings.
  std::filesystem::path folder{};
  std::string table_prefix{};  ///< "tool.lowtide." or nothing.
  Settings settings{};
  std::vector<ListedInput> inputs{};
  std::vector<Acceptance> accepted{};
};

/// The option under which a program's arguments are a Setting.
inline constexpr const char* kArgumentsOption = "--arguments";

/// The options that a settings file may set.
struct SettingsSyntax {
  const Syntax& of_sweep;
  const Syntax& of_input;
};

/// Looks in the working folder and above it, up to the root of the repository. Empty if it finds
/// none. Throws InputError.
std::string find_settings_file();

/// It checks keys and types, but not values. Throws InputError with the file and the line.
Project read_project(const std::string& path, const SettingsSyntax& syntax);

}  // namespace lowtide::tools
