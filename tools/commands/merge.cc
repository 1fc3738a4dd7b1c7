// `lowtide merge`: one report from those of a sweep's shards.
#include <filesystem>

#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {
namespace {

class MergeCommand : public Subcommand {
 public:
  Help help() const override {
    return {"merge",
            "Join the reports of several sweeps into one",
            {"lowtide merge shard-*/report.json -o all.json --junit sweep.xml"}};
  }

  void declare(Syntax& syntax) override {
    syntax.arguments("REPORT", paths_, "A sweep's report.json, or the folder that holds it");
    syntax.text("-o,--out", "FILE", out_, "Write the joined report as JSON");
    syntax.text("--junit", "FILE", junit_, "Write it as JUnit XML");
  }

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    if (!out_.empty() && same_file(out_, junit_))
      throw InputError(out_ + ": cannot take both outputs");
    Report all;
    for (std::string& path : paths_) {
      std::error_code ignored;
      if (std::filesystem::is_directory(path, ignored)) path += "/report.json";
      const Report report = read_report(path);
      try {
        all.merge(report);
      } catch (const InputError& error) {
        throw InputError(path + ": " + error.what());
      }
    }
    if (!out_.empty()) write_output(out_, report_json(all).dump(2) + "\n", paths_);
    return present_report(all, console, junit_, paths_);
  }

 private:
  std::vector<std::string> paths_;
  std::string out_;
  std::string junit_;
};

}  // namespace

std::unique_ptr<Subcommand> merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace lowtide::tools
