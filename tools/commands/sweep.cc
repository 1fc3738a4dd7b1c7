// `lowtide sweep`: many seeds of each input, with faults.
#include "lowtide/tools/sweep/sweep.h"

#include <filesystem>
#include <fstream>

#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/subcommand.h"

namespace lowtide::tools {
namespace {

/// `start` is how an earlier report of this form starts.
void check_report_output(const SweepPlan& plan, const std::string& path, std::string_view start) {
  if (path.empty()) return;
  check_output(path, plan.files());
  for (const char* own : {"/report.json", "/report.html", "/report.times"}) {
    if (same_file(path, plan.options.folder + own)) {
      throw InputError(path + ": the sweep's own report goes there");
    }
  }
  // Nothing tells which files a program reads.
  const auto is_program = [](const PlannedInput& each) { return each.subject.base.input.hosted; };
  std::error_code missing;
  std::string line;
  if (std::ranges::any_of(plan.inputs, is_program) &&
      std::filesystem::is_regular_file(path, missing) && std::getline(std::ifstream(path), line) &&
      !line.starts_with(start)) {
    throw InputError(path + ": is no report, and the program may read it; give another name");
  }
}

void check_sweep_outputs(const SweepPlan& plan) {
  const ReportOptions& report = plan.options.report;
  if (!report.junit.empty() && same_file(report.junit, report.markdown)) {
    throw InputError(report.junit + ": cannot take both outputs");
  }
  check_report_output(plan, report.junit, "<?xml");
  check_report_output(plan, report.markdown, "### Lowtide");
}

void check_sinks_differ(const SweepPlan& plan) {
  std::set<std::string> folders;
  for (const PlannedInput& input : plan.inputs) {
    const std::string& folder = input.subject.options.sinks;
    if (!folder.empty() && !folders.insert(folder).second) {
      throw InputError("--sinks takes the rows of one input, and there are several");
    }
  }
}

class SweepCommand : public Subcommand {
 public:
  Help help() const override {
    return {"sweep",
            "Run many seeds with faults, and group the failures by cause",
            {"lowtide sweep wordcount.yaml --seeds 1000",
             "lowtide sweep job.py --drain --seeds 200 -- --output {run_dir}/counts",
             "lowtide sweep *.yaml --time-budget 10m --shard 2/8 --junit sweep.xml",
             "lowtide sweep  # the inputs that lowtide.toml or pyproject.toml lists"}};
  }

  void declare(Syntax& syntax) override {
    declare_inputs(syntax, request_.paths, true);
    syntax.program_arguments(request_.arguments);
    syntax.text("--settings", "FILE", request_.settings_file,
                "The project's settings (the nearest lowtide.toml or pyproject.toml)");
    syntax.flag("--no-settings", request_.no_settings, "Use no settings file");
    syntax.texts("--ignore-setting", "KEY", request_.ignored_keys,
                 "Do without this setting, such as strict or accept");
    request_.options.declare_flags(syntax);
    checked_sweep_.declare(checked_);
    checked_input_.declare(checked_);
    declare_as_settings(syntax, checked_, request_.flags);
  }

  ExitCode execute(Console& console, const Frontends& frontends) override {
    SweepPlan plan = plan_sweep(request_, frontends);
    check_sinks_differ(plan);
    make_folder(plan.options.folder);
    check_sweep_outputs(plan);
    if (!plan.note.empty()) console.warn("lowtide: " + plan.note);
    const ReportOptions options = plan.options.report;
    const std::vector<std::string> files = plan.files();
    return present_report(sweep(std::move(plan), console), console, options, files);
  }

 private:
  SweepRequest request_;
  // The flags are checked against these as they are parsed, and applied once the settings are read.
  SweepOptions checked_sweep_;
  InputOptions checked_input_;
  Syntax checked_;
};

}  // namespace

std::unique_ptr<Subcommand> sweep_command() { return std::make_unique<SweepCommand>(); }

}  // namespace lowtide::tools
