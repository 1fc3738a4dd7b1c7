// The two ways in which Lowtide refuses to run something.
#pragma once

#include <stdexcept>

namespace lowtide {

/// Bad usage or input. The message names the file, the line and the cause where there are any.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Valid input that needs a feature Lowtide lacks. The message names the feature.
struct UnsupportedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace lowtide
