// Runs one command, and turns whatever goes wrong into a message and an exit code.
#include "lowtide/tools/cli/command_line.h"

#include <algorithm>

#include "lowtide/scenarios/real/frontend.h"
#include "lowtide/scenarios/run/yaml_frontend.h"
#include "lowtide/tools/cli/out_of_memory.h"
#include "lowtide/tools/cli/parser.h"
#include "lowtide/tools/cli/step_limit.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

/// Read apart from the parser, so that a command line that does not parse is answered in JSON too.
bool asks_for_json(const std::vector<std::string>& arguments) {
  return std::ranges::find(arguments, "--json") < std::ranges::find(arguments, "--");
}

ExitCode report_failure(Console& console, ExitCode code, const std::string& message) {
  console.warn(Text().add("lowtide: ", Style::kBad).add(message));
  Json result = verdictless_json();
  if (code == ExitCode::kUnsupported) result.set("verdict", "unsupported");
  console.result(result.set("error", message));
  return code;
}

ExitCode parse_and_execute(const std::vector<std::string>& arguments, const Frontends& frontends,
                           Console& console) {
  const OutOfMemoryExit last_resort(console);
  answer_endless_step_on(console);
  const Subcommands commands = all_subcommands();
  const Parsed parsed = parse_words(arguments, commands);
  console.result(verdictless_json());
  if (parsed.command != nullptr) return parsed.command->execute(console, frontends);
  console.print(parsed.answer);
  console.result(verdictless_json().set("help", parsed.answer));
  return ExitCode::kOk;
}

}  // namespace

int run_command_line(const std::vector<std::string>& arguments,
                     const std::vector<scenarios::Frontend*>& frontends,
                     const std::function<void()>& hand_to_python) {
  const bool json = asks_for_json(arguments);
  std::optional<Console> console(json);
  ExitCode code = ExitCode::kOk;
  try {
    const std::unique_ptr<scenarios::Frontend> yaml = scenarios::yaml_frontend();
    std::vector<scenarios::Frontend*> all = frontends;
    const auto real = scenarios::real_replay_frontend();
    const auto recorded = scenarios::recorded_input_frontend();
    all.insert(all.end(), {yaml.get(), real.get(), recorded.get()});
    code = parse_and_execute(arguments, Frontends(all), *console);
  } catch (const NeedsPython& error) {
    console.reset();  // Python must find stdout where it was.
    if (hand_to_python) hand_to_python();
    code = report_failure(console.emplace(json), ExitCode::kBadInput, error.what());
  } catch (const InputError& error) {
    code = report_failure(*console, ExitCode::kBadInput, error.what());
  } catch (const UnsupportedError& error) {
    code = report_failure(*console, ExitCode::kUnsupported, error.what());
  } catch (const std::exception& error) {
    const auto is_users = [](const auto* frontend) { return !frontend->hosts_programs(); };
    const std::string where = std::ranges::any_of(frontends, is_users)
                                  ? "a bug in this program or in Lowtide: "
                                  : "a bug in Lowtide: ";
    code = report_failure(*console, ExitCode::kBug, where + error.what());
  }
  if (!console->finish()) code = ExitCode::kBadInput;
  return static_cast<int>(code);
}

}  // namespace lowtide::tools
