// Runs a scenario's pipeline for real: on threads and the wall clock, with real files and brokers.
#pragma once

#include "lowtide/replay/state/run_state.h"

namespace lowtide::scenarios {

struct RealHost {
  /// A job whose state is there resumes.
  std::string state_directory{};
  /// The caller's own output, such as a recording, which must be none of the run's files.
  std::string other_output{};
  /// How often the user has asked to stop. Once drains the job, and twice cancels it.
  std::function<int()> interrupts = [] { return 0; };
  /// Five times a second, while the cluster stands still. It may use the sink.
  std::function<void(const replay::RunState&)> look = [](const replay::RunState& /*state*/) {};
  /// After each `look`, once the cluster has gone on.
  std::function<void()> show = [] {};
};

/// `spec.input` is a scenario. The sink may be null; it is not begun until all inputs and outputs
/// are open. Throws InputError, which leaves the job ready to resume, and UnsupportedError.
replay::Outcome run_real(replay::RunSpec spec, const RealHost& host, replay::TraceSink* sink);

}  // namespace lowtide::scenarios
