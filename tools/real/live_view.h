// Shows each collection's watermark, and what holds it, on stderr while a real run goes on.
#pragma once

#include <chrono>

#include "lowtide/replay/state/run_state.h"

namespace lowtide::tools {

/// A terminal is redrawn in place. Anything else gets a table every few seconds, if it has changed.
class LiveView {
 public:
  LiveView();
  /// Takes the table off a terminal.
  ~LiveView();
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;

  /// Makes the next table, if one is due. The job waits meanwhile, so it prints nothing.
  void look(const replay::RunState& state);
  void show();

 private:
  std::string erasure() const;

  bool terminal_;
  std::chrono::steady_clock::time_point due_;
  std::vector<std::string> lines_;
  std::vector<std::string> shown_;
  std::size_t rows_on_screen_ = 0;
};

}  // namespace lowtide::tools
