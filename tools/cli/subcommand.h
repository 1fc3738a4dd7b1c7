// One command, such as `lowtide run`. Each lives in a file of its own under tools/commands.
#pragma once

#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/cli/exit_code.h"
#include "lowtide/tools/cli/frontends.h"
#include "lowtide/tools/cli/syntax.h"

namespace lowtide::tools {

struct Help {
  std::string name;
  std::string summary;                ///< One line.
  std::vector<std::string> examples;  ///< Whole commands.
  bool internal = false;              ///< For Lowtide's own use: not listed, and free to change.
};

class Subcommand {
 public:
  virtual ~Subcommand() = default;

  virtual Help help() const = 0;
  /// --json and --help are added to every command.
  virtual void declare(Syntax& syntax) = 0;
  /// Gives the console both the text and the JSON result; it shows the one that was asked for.
  /// InputError and UnsupportedError are reported as such, and any other exception as a bug.
  virtual ExitCode execute(Console& console, const Frontends& frontends) = 0;
};

using Subcommands = std::vector<std::unique_ptr<Subcommand>>;

/// One of each. The file tools/commands/NAME.cc defines `NAME_command()`, which makes its own.
Subcommands all_subcommands();

}  // namespace lowtide::tools
