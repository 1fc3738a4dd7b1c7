// `lowtide why`: what holds a recorded run, in one screen.
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/why/explanation.h"

namespace lowtide::tools {
namespace {

class WhyCommand : public Subcommand {
 public:
  Help help() const override {
    return {"why",
            "Say what holds a watermark in a recording",
            {"lowtide why run.ltr", "lowtide why run.ltr --at 1200"}};
  }

  void declare(Syntax& syntax) override {
    syntax.argument("FILE", path_, "A recording; it may be cut short or still growing");
    syntax.number("--at", step_, "Explain the run after this step, not at its end");
    syntax.flag("--verbose", verbose_, "Show each step that Beam makes of a transform");
  }

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    const Explanation explanation(path_, step_);
    console.print(explanation.text(verbose_));
    console.result(explanation.json());
    return exit_code(explanation.verdict());
  }

 private:
  std::string path_;
  std::optional<sim::Step> step_;
  bool verbose_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> why_command() { return std::make_unique<WhyCommand>(); }

}  // namespace lowtide::tools
