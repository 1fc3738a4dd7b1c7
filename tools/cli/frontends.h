// Picks the frontend for an input.
#pragma once

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/driver/frontend.h"

namespace lowtide::tools {

/// The input is a Beam program, and this process is not the Python one that can run it.
struct NeedsPython : InputError {
  using InputError::InputError;
};

/// Each method throws InputError if no frontend fits. Ask before printing or writing anything: the
/// whole command may be started again under Python.
class Frontends {
 public:
  explicit Frontends(std::vector<scenarios::Frontend*> all) : all_(std::move(all)) {}

  /// For a path on the command line.
  scenarios::Frontend& for_path(const std::string& path) const;
  /// For the input of a recording.
  scenarios::Frontend& for_input(const replay::Input& input) const;
  /// Prepares the input's frontend and returns its `run`.
  replay::Runner runner(const replay::Input& input) const;

 private:
  std::vector<scenarios::Frontend*> all_;
};

}  // namespace lowtide::tools
