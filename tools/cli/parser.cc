// The only file that knows CLI11.
#include "lowtide/tools/cli/parser.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "lowtide/scenarios/yaml/spelling.h"

namespace lowtide::tools {
namespace {

constexpr const char* kAbout =
    "Lowtide runs stream pipelines in a deterministic simulator, and says why they hang.\n";

constexpr const char* kFooter = R"(Examples:
  lowtide run job.py --drain-at 10m -- --input events.csv
  lowtide sweep scenario.yaml --seeds 1000
  lowtide run scenario.yaml --record hang.ltr; lowtide why hang.ltr

Exit codes: 0 ok, 1 wrong result, 2 bad usage or input, 3 hang, 4 inconclusive, 5 unsupported,
6 replay diverged, 70 a bug in Lowtide. `lowtide COMMAND --help` lists a command's options.)";

void add_parameter(CLI::App& app, const Parameter& parameter) {
  if (parameter.is_flag()) {
    app.add_flag_callback(
        parameter.names, [&parameter] { parameter.take(""); }, parameter.help);
    return;
  }
  const auto take_all = [&parameter](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) parameter.take(value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", parameter.names, error.what()));
    }
    return true;
  };
  CLI::Option* option = app.add_option(parameter.names, take_all, parameter.help);
  option->required(parameter.required);
  if (parameter.repeated && parameter.is_argument()) option->expected(1, -1)->allow_extra_args();
  if (parameter.repeated) option->take_all();
  option->option_text(parameter.value_name + (parameter.repeated ? " ..." : " "));
}

CLI::App* add_command(CLI::App& app, const Help& help, const Syntax& syntax) {
  CLI::App* command =
      app.add_subcommand(help.name, help.summary)->group(help.internal ? "" : "Commands");
  for (const Parameter& parameter : syntax.parameters()) add_parameter(*command, parameter);
  command->add_flag("--json")
      ->description("Print one JSON object instead of text")
      ->disable_flag_override();
  std::string footer = "Examples:";
  for (const std::string& example : help.examples) footer += "\n  " + example;
  command->footer(footer);
  return command;
}

/// The first word must name a command, unless it is an option.
void check_command_name(const std::string& word, const Subcommands& commands) {
  if (word.starts_with('-')) return;
  std::string names;
  for (const auto& command : commands) {
    if (command->help().name == word) return;
    if (command->help().internal) continue;
    names += (names.empty() ? "" : ", ") + command->help().name;
  }
  throw InputError(fmt::format("'{}' is not a command; the commands are {}", word, names));
}

/// What to say of a word that `command` does not take.
std::string stray_word_message(const CLI::App& app, const CLI::App& command, std::string word) {
  if (!word.starts_with("--")) {
    return fmt::format("{} did not expect '{}'", command.get_name(), word);
  }
  word.resize(std::min(word.find('='), word.size()));
  const std::string refusal = fmt::format("{} has no option {}", command.get_name(), word);
  for (const CLI::App* other : app.get_subcommands({})) {
    if (other->get_group().empty() || other->get_option_no_throw(word) == nullptr) continue;
    return fmt::format("{}, which belongs to {}", refusal, other->get_name());
  }
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  const std::string_view meant = scenarios::yaml::nearest(word, {names.begin(), names.end()});
  if (!meant.empty()) return fmt::format("{}; did you mean {}?", refusal, meant);
  const bool runs_input = command.get_option_no_throw("--drain-at") != nullptr;
  return refusal + (runs_input ? "; an input's own arguments follow --" : "");
}

}  // namespace

Parsed parse_words(const std::vector<std::string>& words, const Subcommands& commands) {
  CLI::App app(kAbout, "lowtide");
  app.footer(kFooter)->require_subcommand(0, 1);
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "lowtide " LOWTIDE_VERSION, "Print the version");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");

  std::vector<Syntax> syntaxes(commands.size());
  std::vector<CLI::App*> parsers;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    commands[i]->declare(syntaxes[i]);
    parsers.push_back(add_command(app, commands[i]->help(), syntaxes[i]));
  }

  if (!words.empty()) check_command_name(words.front(), commands);
  const auto dashes = std::ranges::find(words, "--");
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.answer = app.help()};
  } catch (const CLI::CallForVersion&) {
    return {.answer = app.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const bool stray = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr &&
                       !chosen.empty() && !chosen.front()->remaining().empty();
    const std::string cause =
        stray ? stray_word_message(app, *chosen.front(), chosen.front()->remaining().front())
              : error.what();
    throw InputError(fmt::format("{} (see lowtide {}--help)", cause,
                                 chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }

  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!parsers[i]->parsed()) continue;
    if (dashes != words.end()) {
      std::vector<std::string>* rest = syntaxes[i].program_arguments();
      if (rest == nullptr) throw InputError(parsers[i]->get_name() + " takes nothing after --");
      rest->assign(dashes + 1, words.end());
    }
    return {.command = commands[i].get()};
  }
  throw InputError("a command is needed\n\n" + app.help());
}

}  // namespace lowtide::tools
