#include "lowtide/tools/real/real_options.h"

#include <fmt/format.h>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/writer.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/scenarios/real/real_run.h"
#include "lowtide/scenarios/run/yaml_frontend.h"
#include "lowtide/tools/cli/input_names.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/real/live_view.h"
#include "lowtide/tools/sweep/interrupts.h"

namespace lowtide::tools {

Text real_outcome_text(const replay::Outcome& outcome) {
  Text text;
  text.add(replay::name_of(outcome.verdict), style_of(outcome.verdict));
  text.line(fmt::format(": {}{} after {}", has_ended(outcome.state) ? "" : "still ",
                        replay::name_of(outcome.state),
                        replay::format_duration(outcome.elapsed_us)));
  return text.append(findings_text(outcome)).field("digest", digest_text(outcome.digest));
}

void RealOptions::declare(Syntax& syntax) {
  syntax.flag("--real", real_,
              "Run a scenario on threads and the wall clock, with real files and brokers");
  syntax.text("--state", "DIR", state_,
              "With --real: where the job keeps its state, and resumes from");
}

bool RealOptions::wanted(const RunOptions& options, const std::string& path) const {
  if (real_ == state_.empty()) throw InputError("--real and --state DIR go together");
  if (!real_) return false;
  if (options.seed || options.faults || options.scheduler || !options.defect.empty()) {
    throw InputError(
        "--seed, --faults, --scheduler and --defect are the simulator's, and do not go with "
        "--real");
  }
  if (!scenarios::yaml_frontend()->accepts(path) || is_python_input(path)) {
    throw UnsupportedError(path + ": only a scenario (.yaml) can be run with --real");
  }
  return true;
}

replay::Outcome RealOptions::run(const replay::RunSpec& spec, const std::string& recording) const {
  std::optional<replay::RecordingWriter> writer;
  if (!recording.empty()) writer.emplace(recording);
  const Interrupts interrupts;
  LiveView view;
  const auto look = [&](const replay::RunState& state) {
    if (writer) writer->flush();
    view.look(state);
  };
  return scenarios::run_real(spec,
                             {.state_directory = state_,
                              .other_output = recording,
                              .interrupts = [&] { return interrupts.count(); },
                              .look = look,
                              .show = [&] { view.show(); }},
                             writer ? &*writer : nullptr);
}

}  // namespace lowtide::tools
