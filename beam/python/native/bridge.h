// The only way from the engine's fibers into Python, which must never run on a fiber's stack.
//
// Nothing here owns a Python object, so a fiber may copy or destroy any of it at any time.
#pragma once

#include <nanobind/nanobind.h>

#include <set>

#include "lowtide/engine/model/graph.h"
#include "lowtide/engine/windowing/window_fn.h"
#include "lowtide/sim/world.h"

namespace lowtide::python {

class Bridge : public std::enable_shared_from_this<Bridge> {
 public:
  explicit Bridge(sim::World& world) : world_(world) {}

  /// Runs `simulate`, during which `stages` answers the engine: see `Stages` in the module's stub.
  /// If `stages` raises, the simulation is cut short and the exception is raised from here.
  void serve(nanobind::handle stages, const std::function<void()>& simulate);

  ProcessorFactory processors(StageId stage);
  std::function<Window(const Window&)> side_window_mapping(StageId stage, std::uint32_t side_index);
  WindowFnPtr merging_windows(StageId stage);

 private:
  class PythonProcessor;
  class PythonWindows;

  /// Returns false, and does nothing, outside `serve`. Throws UserError if `action` gives a
  /// failure.
  bool call(const std::function<nanobind::object()>& action);
  void report_discarded();

  sim::World& world_;
  nanobind::handle stages_;
  std::exception_ptr raised_;
  std::uint64_t instances_ = 0;
  std::set<Place> retrying_;
  std::vector<std::uint64_t> discarded_;  ///< Destroyed here, and still alive in Python.
};

}  // namespace lowtide::python
