#include "lowtide/tools/rerun/recorded_run.h"

#include <fmt/core.h>

#include "lowtide/replay/format/writer.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/folding.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/run_options.h"
#include "lowtide/tools/cli/summary.h"

namespace lowtide::tools {
namespace {

/// A line of a divergence, with the user's transforms in place of the stage that it is about. A
/// stage goes by its first step, and any transform fused into it may be the one that changed.
std::string line_in_user_terms(std::string line, const std::vector<StageInfo>& stages,
                               const std::vector<replay::UserTransform>& transforms) {
  const std::size_t stamp_end = line.find(": ");
  if (transforms.empty() || stamp_end == std::string::npos) return line;
  const std::size_t start = stamp_end + 2;
  const std::string_view what = std::string_view(line).substr(start);
  std::string label;
  std::vector<StageInfo> meant;  // Several stages may have one label.
  for (StageId id = 0; id < stages.size(); ++id) {
    const std::string own = replay::label_of(id, stages);
    if (!what.starts_with(own + " (shard ") && !what.starts_with(own + ": ")) continue;
    if (own.size() > label.size()) meant.clear();
    if (own.size() < label.size()) continue;
    label = own;
    meant.push_back(stages[id]);
  }
  std::string names;
  for (const replay::UserTransform& transform : user_transforms_in(meant, transforms)) {
    names +=
        (names.empty() ? "" : ", ") + placed_name(transform.name, transform.file, transform.line);
  }
  return line.replace(start, label.size(), names);
}

}  // namespace

void announce_program(const Console& console, const replay::Input& input) {
  if (!input.hosted) return;
  std::vector<std::string> words = input_words(input.path);
  words.insert(words.end(), input.arguments.begin(), input.arguments.end());
  console.warn(fmt::format("lowtide: running the program {} (in {})", shell_command(words),
                           input.directory));
}

RecordedRun::RecordedRun(std::string path, const Console& console, const Frontends& frontends,
                         const std::string& title)
    : path_(std::move(path)), reader_(path_), frontend_(frontends.for_input(spec().input)) {
  replay::require_this_engine(reader_, path_);
  announce_program(console, spec().input);
  if (!title.empty()) progress_.emplace(title + " " + path_);
  runner_ = frontends.runner(spec().input);
}

replay::Replayed RecordedRun::replay(replay::TraceSink* watcher,
                                     std::optional<sim::Step> stop_step) {
  return replay::replay_strictly(reader_, runner_, watcher, stop_step);
}

ExitCode RecordedRun::report_divergence(Console& console, const replay::Replayed& replayed) {
  end_progress();
  replay::Divergence divergence = replayed.divergence.value();
  for (std::string* line : {&divergence.recorded, &divergence.replayed}) {
    *line = line_in_user_terms(*line, reader_.stages(), replayed.outcome.transforms);
  }
  Text text;
  text.add("diverged", Style::kBad)
      .line(fmt::format(" at step {}, after {} entries that matched", divergence.step,
                        replayed.entries_checked))
      .field("recorded", divergence.recorded)
      .field("replayed", divergence.replayed)
      .field("why", "the code has changed, or it uses something that the seed does not decide")
      .field("reproduce", command("replay", {path_}))
      .field("next", command("replay", {path_, "--tolerant"}));
  console.print(text);
  console.result(outcome_json(replayed.outcome)
                     .set("divergence", Json::object()
                                            .set("step", divergence.step)
                                            .set("recorded", divergence.recorded)
                                            .set("replayed", divergence.replayed)));
  return ExitCode::kDiverged;
}

std::string RecordedRun::command(const std::string& name,
                                 const std::vector<std::string>& words) const {
  return shell_command({program_for(spec().input), name}) + " " + shell_command(words);
}

std::string RecordedRun::sibling(const std::string& ending) const {
  constexpr std::string_view kUsualEnding = ".ltr";
  const std::size_t cut = path_.ends_with(kUsualEnding) ? kUsualEnding.size() : 0;
  return path_.substr(0, path_.size() - cut) + ending;
}

std::vector<std::string> RecordedRun::inputs() const {
  std::vector<std::string> files = files_of(spec().input);
  files.push_back(path_);
  return files;
}

replay::Outcome RecordedRun::record(const replay::RunSpec& spec, const std::string& path) const {
  Bytes bytes;
  replay::RecordingWriter writer([&bytes](std::string_view more) { bytes += more; });
  replay::Outcome outcome = runner_(spec, &writer);
  write_output(path, bytes, inputs());
  return outcome;
}

}  // namespace lowtide::tools
