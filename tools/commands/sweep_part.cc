// `lowtide sweep-part`: what a Dask worker runs. It writes the trials of some seeds to a file.
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/sweep/baseline.h"
#include "lowtide/tools/sweep/channel.h"
#include "lowtide/tools/sweep/trial.h"

namespace lowtide::tools {
namespace {

class SweepPartCommand : public Subcommand {
 public:
  Help help() const override {
    return {.name = "sweep-part", .summary = "Run seeds for sweep --dask", .internal = true};
  }

  void declare(Syntax& syntax) override {
    declare_inputs(syntax, paths_, false);
    syntax.program_arguments(arguments_);
    syntax.number("--first", seeds_.first, "The first seed");
    syntax.number("--stride", seeds_.stride, "The gap between seeds", 1);
    syntax.number("--count", seeds_.count, "How many seeds");
    syntax.number("--identity", identity_, "What the sweep made of the input and options");
    syntax.option("--drain-moments", "TEXT", "What the sweep's survey found",
                  [this](const std::string& text) {
                    subject_.draw_drain = true;
                    subject_.drain_moments = DrainMoments::parse(text);
                  });
    syntax.number("--horizon-us", subject_.horizon_us, "As --horizon for sweep");
    syntax.flag("--guided", subject_.guided, "As for sweep");
    syntax.flag("--stop-at-suspicion", subject_.stops_at_suspicion, "Leave proofs to the sweep");
    syntax.texts("--route", "TEXT", listed_,
                 "A guided run. The seeds are then positions among these");
    syntax.text("--out", "FILE", out_, "Where the trials go").required = true;
    subject_.options.declare_shared(syntax);
  }

  ExitCode execute(Console& /*console*/, const Frontends& frontends) override {
    const std::string& path = only_input(paths_);
    subject_.frontend = &frontends.for_path(path);
    subject_.base = subject_.options.load(*subject_.frontend, path, arguments_).at(0);
    if (subject_.identity() != identity_) {
      throw InputError(path + ": this machine has another version of it, or of Lowtide");
    }
    subject_.frontend->prepare(subject_.base.input);
    subject_.baseline = baseline_of(subject_, [] { return true; }).results;
    Bytes trials;
    Routes routes{seeds_};
    for (const std::string& text : listed_) routes.listed.push_back(Route::parse(text));
    Batch batch = batch_of_trials(subject_, routes);
    batch.take = [&](std::uint64_t index, const Reply& reply) {
      trials += framed(encode_trial(decode_trial(reply, routes.at(index))));
      return true;
    };
    run_in_processes(batch, 1);
    write_output(out_, trials, files_of(subject_.base.input));
    return ExitCode::kOk;
  }

 private:
  std::vector<std::string> paths_;
  std::vector<std::string> arguments_;
  Subject subject_;
  Seeds seeds_;
  std::vector<std::string> listed_;
  std::uint64_t identity_ = 0;
  std::string out_;
};

}  // namespace

std::unique_ptr<Subcommand> sweep_part_command() { return std::make_unique<SweepPartCommand>(); }

}  // namespace lowtide::tools
