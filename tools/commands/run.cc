// `lowtide run`: one run of one input.
#include <fmt/core.h>

#include <filesystem>

#include "lowtide/replay/format/writer.h"
#include "lowtide/tools/cli/detours.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/run_options.h"
#include "lowtide/tools/cli/sink_files.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/real/real_options.h"
#include "lowtide/tools/rerun/run_progress.h"
#include "lowtide/tools/sweep/baseline.h"

namespace lowtide::tools {
namespace {

class RunCommand : public Subcommand {
 public:
  Help help() const override {
    return {"run",
            "Run a scenario or a Beam program once",
            {"lowtide run wordcount.yaml --seed 7 --faults",
             "lowtide run com.shop.Totals --classpath 'target/classes:lib/*'",
             "lowtide run -m shop.totals -- --input orders.csv",
             "lowtide run job.py --drain-at 10m --record job.ltr -- --output {run_dir}/counts"}};
  }

  void declare(Syntax& syntax) override {
    declare_inputs(syntax, paths_, false);
    syntax.program_arguments(arguments_);
    syntax.number("--seed", options_.seed, "The seed that decides the run");
    syntax.flag("--faults", options_.faults, "Inject faults and vary choices, as a sweep does");
    syntax.option("--detours", "STEP:SEED,...",
                  "With --faults, change course as a guided sweep did",
                  [this](const std::string& text) { options_.detours = parse_detours(text); });
    syntax.text("--record", "FILE", recording_, "Record the run, for replay, why, bisect and view");
    syntax.flag("--verbose", verbose_, kVerboseHelp);
    real_.declare(syntax);
    options_.declare_shared(syntax);
  }

  ExitCode execute(Console& console, const Frontends& frontends) override {
    const std::string& path = only_input(paths_);
    if (!options_.detours.empty() && !options_.faults)
      throw InputError("--detours changes which faults are drawn, so give --faults too");
    const bool real = real_.wanted(options_, path);
    std::vector<replay::RunSpec> specs = options_.load(frontends.for_path(path), path, arguments_);
    for (replay::RunSpec& spec : specs) spec = options_.applied_to(std::move(spec));
    if (real) return run_for_real(console, specs.front());
    const replay::Input& first = specs.front().input;
    const bool is_class = !first.classpath.empty() && first.path.find('#') != std::string::npos &&
                          path.find('#') == std::string::npos;
    if (is_class || specs.size() > 1) return run_each(console, frontends, specs);
    const replay::Outcome outcome = run(frontends, specs.front(), recording_);
    console.result(report(console, specs.front(), outcome));
    return exit_code(outcome.verdict);
  }

 private:
  replay::Outcome run(const Frontends& frontends, replay::RunSpec spec,
                      const std::string& recording) const {
    const RunProgress progress("Running " + spec.input.path);
    if (options_.strict && options_.faults) {
      const Subject subject{&frontends.for_input(spec.input), spec, options_};
      subject.frontend->prepare(spec.input);
      spec.baseline = baseline_of(subject, [] { return true; }).results;
    }
    spec.keeps_sink_rows = !options_.sinks.empty();
    if (spec.keeps_sink_rows) make_folder(options_.sinks);
    std::optional<replay::RecordingWriter> writer;
    if (!recording.empty()) {
      check_output(recording, files_of(spec.input));
      writer.emplace(recording);
    }
    replay::Outcome outcome = frontends.runner(spec.input)(spec, writer ? &*writer : nullptr);
    if (spec.keeps_sink_rows) write_sinks(outcome.sinks, options_.sinks, files_of(spec.input));
    return outcome;
  }

  /// For the tests of a class. The report and the recording are of the first that is not ok, or
  /// else of the last. If the recording's name is a folder's, it gets one for each test.
  ExitCode run_each(Console& console, const Frontends& frontends,
                    const std::vector<replay::RunSpec>& specs) {
    if (!options_.sinks.empty() && specs.size() > 1)
      throw InputError("--sinks takes the rows of one test, and there are several");
    std::optional<std::pair<replay::RunSpec, replay::Outcome>> shown;
    Json tests = Json::array();
    std::size_t passed = 0;
    std::size_t begun = 0;
    const std::filesystem::path folder =
        std::filesystem::is_directory(recording_) ? recording_ : "";
    for (const replay::RunSpec& spec : specs) {
      const bool replaces = !shown || shown->second.verdict == replay::Verdict::kOk;
      const std::string own = folder.empty() ? "" : folder / fmt::format("{}.ltr", ++begun);
      if (replaces && !own.empty()) recording_ = own;
      const replay::Outcome outcome = run(frontends, spec, replaces ? recording_ : own);
      console.print(Text()
                        .add(replay::name_of(outcome.verdict), style_of(outcome.verdict))
                        .line(": " + spec.input.path));
      tests.push(outcome_json(outcome)
                     .set("input", spec.input.path)
                     .set("recording", own.empty() ? Json() : Json(own)));
      passed += outcome.verdict == replay::Verdict::kOk ? 1 : 0;
      if (replaces) shown.emplace(spec, outcome);
    }
    const auto& [spec, outcome] = shown.value();
    console.print(Text().line(
        fmt::format("{} of {} tests are ok. The {} is {}:", passed, specs.size(),
                    passed == specs.size() ? "last" : "first that is not", spec.input.path)));
    console.result(report(console, spec, outcome).set("tests", std::move(tests)));
    return exit_code(outcome.verdict);
  }

  ExitCode run_for_real(Console& console, const replay::RunSpec& spec) {
    const replay::Outcome outcome = real_.run(spec, recording_);
    Text text = real_outcome_text(outcome);
    Json json = outcome_json(outcome).set("reproduce", {}).set("recording", {});
    if (!recording_.empty()) {
      const std::string reproduce = shell_command({"lowtide", "replay", recording_});
      text.field("recording", recording_).field("reproduce", reproduce);
      json.set("reproduce", reproduce).set("recording", recording_);
    }
    console.print(text);
    console.result(std::move(json));
    return exit_code(outcome.verdict);
  }

  Json report(Console& console, const replay::RunSpec& spec, const replay::Outcome& outcome) {
    options_.seed = spec.plan.seed;
    const std::string reproduce = shell_command(command_words("run", spec.input, options_.words()));
    Text text = outcome_text(outcome, verbose_);
    if (!recording_.empty()) {
      text.field("recording",
                 recording_ + (spec.input.feeds.empty() ? "" : ", which holds the feeds' data"));
    }
    if (outcome.verdict != replay::Verdict::kOk) {
      text.field("reproduce", reproduce);
      text.field("next", recording_.empty()
                             ? "add --record FILE, and then: lowtide why FILE"
                             : shell_command({program_for(spec.input), "why", recording_}));
    }
    console.print(text);
    return outcome_json(outcome)
        .set("reproduce", reproduce)
        .set("recording", recording_.empty() ? Json() : Json(recording_));
  }

  std::vector<std::string> paths_;
  std::vector<std::string> arguments_;
  std::string recording_;
  bool verbose_ = false;
  RunOptions options_;
  RealOptions real_;
};

}  // namespace

std::unique_ptr<Subcommand> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace lowtide::tools
