// `lowtide view`: a recording as a page, or as a Perfetto trace. It runs nothing.
#include <fmt/core.h>

#include <filesystem>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/reader.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/view/page.h"
#include "lowtide/tools/view/perfetto.h"

namespace lowtide::tools {
namespace {

class ViewCommand : public Subcommand {
 public:
  Help help() const override {
    return {"view",
            "Write a recording as one offline HTML page, or as a Perfetto trace",
            {"lowtide view hang.ltr -o hang.html", "lowtide view hang.ltr --perfetto hang.json"}};
  }

  void declare(Syntax& syntax) override {
    syntax.argument("FILE", path_, "A recording");
    syntax.text("-o,--out", "FILE", page_path_, "Where to write the page (NAME.html)");
    syntax.text("--perfetto", "FILE", trace_path_,
                "Write a trace for Perfetto; without -o, no page");
    syntax.text("--witness", "FILE", witness_path_,
                "What bisect saved, to mark the point of no return (NAME.witness.ltr)");
  }

  ExitCode execute(Console& console, const Frontends& /*frontends*/) override {
    replay::RecordingReader reader(path_);
    const std::vector<std::string> inputs = checked_paths(reader.spec());
    Timeline timeline(lost_step(reader.spec()));
    PerfettoTrace trace;
    timeline.begin(reader.spec());
    while (const replay::Entry* entry = reader.next()) {
      entry->send_to(timeline);
      if (!trace_path_.empty()) entry->send_to(trace);
    }
    if (reader.outcome()) timeline.end(*reader.outcome());
    timeline.finish();
    if (timeline.jobs().empty()) {
      throw InputError(path_ + (reader.outcome() ? ": no job was started in this recording"
                                                 : ": the recording is cut short before any job"));
    }

    if (!reader.outcome()) {
      console.warn(fmt::format("{}: the recording stops at step {}, before the run's end", path_,
                               reader.last_stamp().step));
    }
    Json result = reader.outcome() ? outcome_json(*reader.outcome()) : verdictless_json();
    const auto write = [&](const char* what, const std::string& path, const std::string& content) {
      write_output(path, content, inputs);
      console.print(Text().line("wrote " + path));
      result.set(what, path);
    };
    if (!page_path_.empty()) {
      write("page", page_path_, timeline_page(timeline, reader.spec(), reader.outcome()));
    }
    if (!trace_path_.empty()) write("perfetto", trace_path_, trace.finish(timeline.milestones()));
    console.result(std::move(result));
    return ExitCode::kOk;
  }

 private:
  /// Settles where the outputs go. Returns the files that they must not replace.
  std::vector<std::string> checked_paths(const replay::RunSpec& spec) {
    namespace fs = std::filesystem;
    if (page_path_.empty() && trace_path_.empty()) {
      page_path_ = fs::path(path_).replace_extension(".html");
    }
    std::vector<std::string> inputs = files_of(spec.input);
    inputs.push_back(path_);
    inputs.push_back(witness_path_.empty() ? usual_witness() : witness_path_);
    if (!page_path_.empty()) check_output(page_path_, inputs);
    if (!trace_path_.empty()) check_output(trace_path_, inputs);
    if (!page_path_.empty() && same_file(page_path_, trace_path_)) {
      throw InputError(page_path_ + ": the page and the trace need a file each");
    }
    return inputs;
  }

  std::string usual_witness() const {
    return std::filesystem::path(path_).replace_extension(".witness.ltr");
  }

  /// A witness that was not asked for may be left from another run, and is then passed over.
  std::optional<sim::Step> lost_step(const replay::RunSpec& spec) const {
    if (!witness_path_.empty()) return step_after_branch(witness_path_, spec);
    try {
      return step_after_branch(usual_witness(), spec);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  /// A witness is the same run up to the last step from which it can recover.
  sim::Step step_after_branch(const std::string& path, replay::RunSpec spec) const {
    const replay::RunSpec witness = replay::RecordingReader(path).spec();
    spec.plan.branch = witness.plan.branch;
    if (!witness.plan.branch || replay::encode(witness) != replay::encode(spec)) {
      throw InputError(path + ": this is no witness that bisect saved for " + path_);
    }
    return witness.plan.branch->step + 1;
  }

  std::string path_;
  std::string page_path_;
  std::string trace_path_;
  std::string witness_path_;
};

}  // namespace

std::unique_ptr<Subcommand> view_command() { return std::make_unique<ViewCommand>(); }

}  // namespace lowtide::tools
