// `lowtide merge`: one report from those of a sweep's shards.
#include <filesystem>

#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/sweep/report_page.h"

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
    syntax.text("--html", "FILE", page_,
                "Write it as a page, with its failures' timelines beside it");
    options_.declare(syntax);
  }

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    check_outputs_differ();
    Report all;
    std::vector<std::string> folders;
    for (std::string& path : paths_) {
      std::error_code ignored;
      if (std::filesystem::is_directory(path, ignored)) path += "/report.json";
      const Report report = read_report(path);
      folders.push_back(std::filesystem::path(path).parent_path());
      try {
        all.merge(report);
      } catch (const InputError& error) {
        throw InputError(path + ": " + error.what());
      }
    }
    if (!out_.empty()) write_output(out_, report_json(all).dump(2) + "\n", paths_);
    if (!page_.empty()) write_report_page(all, page_, folders, paths_);
    all.page = page_;
    return present_report(all, console, options_, paths_);
  }

 private:
  void check_outputs_differ() const {
    std::vector<std::string> earlier;
    for (const std::string& path : {out_, options_.junit, options_.markdown, page_}) {
      if (path.empty()) continue;
      for (const std::string& other : earlier) {
        if (same_file(other, path)) throw InputError(other + ": cannot take both outputs");
      }
      earlier.push_back(path);
    }
  }

  std::vector<std::string> paths_;
  std::string out_;
  std::string page_;
  ReportOptions options_;
};

}  // namespace

std::unique_ptr<Subcommand> merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace lowtide::tools
