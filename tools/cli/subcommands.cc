// The table of commands, in the order that --help lists them.
#include "lowtide/tools/cli/subcommand.h"

namespace lowtide::tools {

std::unique_ptr<Subcommand> run_command();
std::unique_ptr<Subcommand> sweep_command();
std::unique_ptr<Subcommand> why_command();
std::unique_ptr<Subcommand> replay_command();
std::unique_ptr<Subcommand> bisect_command();
std::unique_ptr<Subcommand> shrink_command();
std::unique_ptr<Subcommand> diff_command();
std::unique_ptr<Subcommand> view_command();
std::unique_ptr<Subcommand> merge_command();
std::unique_ptr<Subcommand> init_command();
std::unique_ptr<Subcommand> catalogue_command();
std::unique_ptr<Subcommand> jar_command();
std::unique_ptr<Subcommand> completion_command();
std::unique_ptr<Subcommand> sweep_part_command();

Subcommands all_subcommands() {
  Subcommands all;
  for (const auto make : {run_command, sweep_command, why_command, replay_command, bisect_command,
                          shrink_command, diff_command, view_command, merge_command, init_command,
                          catalogue_command, jar_command, completion_command, sweep_part_command}) {
    all.push_back(make());
  }
  return all;
}

}  // namespace lowtide::tools
