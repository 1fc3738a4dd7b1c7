// Stops a replay in gdb.
#pragma once

#include "lowtide/replay/trace.h"

namespace lowtide::tools {

/// Returns if a debugger is attached. Otherwise it replaces this process with gdb, running the same
/// command. Throws InputError if there is no gdb.
void ensure_debugger();

/// Traps at the first event of a step, or of the next step that has one. The stack then shows the
/// engine's code that emitted it.
class Breakpoint : public replay::TraceSink {
 public:
  explicit Breakpoint(sim::Step step) : step_(step) {}
  void event(const replay::Stamp& stamp, const Event& event) override;

 private:
  std::optional<sim::Step> step_;
  std::vector<StageInfo> stages_;
};

}  // namespace lowtide::tools
