// `lowtide run`: one run of one input.
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

class RunCommand : public Subcommand {
 public:
  Help help() const override {
    return {
        "run", "Run a scenario or a Beam program once", {"lowtide run wordcount.yaml --seed 7"}};
  }

  void declare(Syntax& syntax) override {
    syntax.argument("INPUT", path_, "A scenario (.yaml) or a Beam program (.py)");
    syntax.program_arguments(arguments_);
    syntax.number("--seed", seed_, "The seed that decides the run");
  }

  ExitCode execute(Console& console, const Frontends& frontends) override {
    replay::RunSpec spec = frontends.for_path(path_).load(path_, arguments_);
    if (seed_) spec.plan.seed = *seed_;
    const replay::Outcome outcome = frontends.runner(spec.input)(spec, nullptr);
    console.print(outcome_text(outcome));
    console.result(outcome_json(outcome));
    return exit_code(outcome.verdict);
  }

 private:
  std::string path_;
  std::vector<std::string> arguments_;
  std::optional<std::uint64_t> seed_;
};

}  // namespace

std::unique_ptr<Subcommand> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace lowtide::tools
