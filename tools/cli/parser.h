// Turns the words of a command line into a command that is ready to execute.
#pragma once

#include "lowtide/tools/cli/subcommand.h"

namespace lowtide::tools {

struct Parsed {
  Subcommand* command = nullptr;  ///< Null if the words asked for help or the version.
  std::string answer{};           ///< That help or version.
};

/// Sets the variables that the chosen command declared. Throws InputError.
Parsed parse_words(const std::vector<std::string>& words, const Subcommands& commands);

}  // namespace lowtide::tools
