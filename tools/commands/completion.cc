// `lowtide completion`: a script for the shell, made from what the commands declare.
#include <fmt/format.h>

#include <sstream>

#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

struct Completable {
  Help help;
  std::vector<Parameter> parameters;
};

std::vector<Completable> completable_commands() {
  std::vector<Completable> all;
  for (const auto& command : all_subcommands()) {
    if (command->help().internal) continue;
    Syntax syntax;
    command->declare(syntax);
    all.push_back({command->help(), syntax.parameters()});
    all.back().parameters.push_back({.names = "--json", .help = "Print one JSON object"});
    all.back().parameters.push_back({.names = "--help", .help = "Print the help"});
  }
  return all;
}

std::vector<std::string> spellings_of(const Parameter& option) {
  std::vector<std::string> names;
  std::istringstream list(option.names);
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

/// Where there are no words to offer, `-o default` has bash offer files.
constexpr const char* kBashScript = R"(_lowtide() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} offers=
  if [[ $COMP_CWORD == 1 ]]; then
    offers='{} --help --version'
  else
    case "${{COMP_WORDS[1]}} $previous $current" in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$offers" -- "$current"))
}}
complete -o default -F _lowtide lowtide
)";

std::string bash_completion() {
  std::vector<std::string> commands;
  std::string cases;
  for (const auto& [help, parameters] : completable_commands()) {
    commands.push_back(help.name);
    std::vector<std::string> options;
    for (const Parameter& parameter : parameters) {
      for (const std::string& name : spellings_of(parameter)) {
        if (!parameter.is_argument()) options.push_back(name);
        if (parameter.choices.empty()) continue;
        cases += fmt::format("      '{} {} '*) offers='{}' ;;\n", help.name,
                             parameter.is_argument() ? help.name : name,
                             fmt::join(parameter.choices, " "));
      }
    }
    cases += fmt::format("      '{} '*' -'*) offers='{}' ;;\n", help.name, fmt::join(options, " "));
  }
  return fmt::format(fmt::runtime(kBashScript), fmt::join(commands, " "), cases);
}

std::string fish_completion() {
  std::string script;
  for (const auto& [help, parameters] : completable_commands()) {
    script += fmt::format("complete -c lowtide -n __fish_use_subcommand -f -a {} -d {}\n",
                          help.name, shell_word(help.summary));
    for (const Parameter& parameter : parameters) {
      script += fmt::format("complete -c lowtide -n '__fish_seen_subcommand_from {}'", help.name);
      for (const std::string& name : spellings_of(parameter)) {
        if (name.starts_with('-'))
          script += name[1] == '-' ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!parameter.value_name.empty()) script += " -r";
      if (!parameter.choices.empty())
        script += fmt::format(" -f -a '{}'", fmt::join(parameter.choices, " "));
      script += " -d " + shell_word(parameter.help) + "\n";
    }
  }
  return script;
}

class CompletionCommand : public Subcommand {
 public:
  Help help() const override {
    return {"completion",
            "Print a script that completes these commands in a shell",
            {"source <(lowtide completion bash)", "lowtide completion fish | source"}};
  }

  void declare(Syntax& syntax) override {
    syntax.choice("SHELL", shell_, std::array{"bash", "zsh", "fish"}, "The shell").required = true;
  }

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    std::string script = shell_ == Shell::kFish ? fish_completion() : bash_completion();
    if (shell_ == Shell::kZsh) {
      script.insert(0,
                    "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }\n"
                    "autoload -Uz bashcompinit && bashcompinit\n");
    }
    console.print(script);
    console.result(verdictless_json().set("script", script));
    return ExitCode::kOk;
  }

 private:
  enum class Shell : std::uint8_t { kBash, kZsh, kFish };
  Shell shell_ = Shell::kBash;
};

}  // namespace

std::unique_ptr<Subcommand> completion_command() { return std::make_unique<CompletionCommand>(); }

}  // namespace lowtide::tools
