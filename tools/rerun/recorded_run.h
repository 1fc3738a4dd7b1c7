// What the commands that run a recording again have in common.
#pragma once

#include "lowtide/replay/search/replay.h"
#include "lowtide/tools/cli/subcommand.h"
#include "lowtide/tools/rerun/run_progress.h"

namespace lowtide::tools {

/// Says on stderr which program is about to run, unless the input is a mere scenario. A recording
/// may come from anyone, and it names the program.
void announce_program(const Console& console, const replay::Input& input);

/// A recording that this build can make again.
class RecordedRun {
 public:
  /// With a title, it shows a progress line until `end_progress`. Throws InputError.
  RecordedRun(std::string path, const Console& console, const Frontends& frontends,
              const std::string& title = "");

  void end_progress() { progress_.reset(); }

  const replay::RunSpec& spec() const { return reader_.spec(); }
  const replay::Runner& runner() const { return runner_; }
  scenarios::Frontend& frontend() const { return frontend_; }

  /// May be called once.
  replay::Replayed replay(replay::TraceSink* watcher = nullptr,
                          std::optional<sim::Step> stop_step = {});
  /// Tells of a replay that diverged.
  ExitCode report_divergence(Console& console, const replay::Replayed& replayed);

  /// `lowtide COMMAND FILE OPTIONS`, for this recording's kind of input.
  std::string command(const std::string& name, const std::vector<std::string>& words) const;
  /// The recording's path with another ending in place of ".ltr".
  std::string sibling(const std::string& ending) const;
  /// The files that no output may replace.
  std::vector<std::string> inputs() const;
  /// Makes a run and writes its recording to `path`, whole or not at all.
  replay::Outcome record(const replay::RunSpec& spec, const std::string& path) const;

 private:
  std::string path_;
  replay::RecordingReader reader_;
  scenarios::Frontend& frontend_;
  std::optional<RunProgress> progress_;
  replay::Runner runner_;
};

}  // namespace lowtide::tools
