// One kind of input, such as scenarios or Beam programs, as the commands see it.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::replay {
class Descriptor;
}

namespace lowtide::scenarios {

class Frontend {
 public:
  virtual ~Frontend() = default;

  /// The value of Input::kind.
  virtual std::string kind() const = 0;
  virtual bool accepts(const std::string& path) const = 0;

  /// Checks the input and returns the run that it asks for by itself. Throws InputError.
  virtual replay::RunSpec load(const std::string& path,
                               const std::vector<std::string>& arguments) = 0;
  /// Does ahead of time what all runs of this input share. Processes forked later inherit it.
  virtual void prepare(const replay::Input& /*input*/) {}
  /// A replay::Runner. Throws InputError, also if a file in `spec.input.files` has changed.
  virtual replay::Outcome run(const replay::RunSpec& spec, replay::TraceSink* sink) = 0;

  /// Variants of the input with less in it, the boldest cut first.
  virtual std::vector<replay::Input> smaller(const replay::Input& /*input*/) { return {}; }
  /// How many records the input spells out, if that is known.
  virtual std::optional<std::uint64_t> count_records(const replay::Input& /*input*/) { return {}; }
  /// The text of one file that makes this very run, if this kind of input can say it all.
  virtual std::optional<std::string> write_out(const replay::RunSpec& /*spec*/) { return {}; }
  /// Makes later runs stop in the input's own debugger at a failure. False if it has none.
  virtual bool debug_failures() { return false; }
  /// The value of Input::hosted.
  virtual bool hosts_programs() const { return false; }

  /// As `load`, for an input that may need a class path, and may stand for several, as a class
  /// does for its tests. It returns at least one.
  virtual std::vector<replay::RunSpec> load_all(const std::string& path,
                                                const std::vector<std::string>& arguments,
                                                const std::string& /*classpath*/) {
    return {load(path, arguments)};
  }
  /// Where runs share a process, has this process's next run start a new one.
  virtual void isolate_next_run() {}
  /// Makes later runs wait for a Java debugger at this port of loopback. False if it is no Java.
  virtual bool await_debugger(std::uint16_t /*port*/) { return false; }

  /// Whether a fork in the middle of `run` gives two runs that are each whole and independent: the
  /// run has no thread, open file or the like. `bisect`, `shrink` and guided sweeps are then
  /// quicker.
  virtual bool runs_may_fork() const { return false; }
  /// For a frontend that makes its runs in other processes, their server, if they can pause.
  virtual const replay::Descriptor* pausing_server(const replay::RunSpec& /*spec*/) {
    return nullptr;
  }
};

}  // namespace lowtide::scenarios
