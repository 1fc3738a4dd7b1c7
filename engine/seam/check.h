// Checks of the engine's and the simulator's own invariants. They are on in every build.
#pragma once

namespace lowtide {

/// A bug in Lowtide. It is no `std::exception`, so that it cannot pass for a failure of user code.
struct CheckFailed {
  const char* condition;
  const char* file;
  int line;
};

}  // namespace lowtide

/// Do not use it in a destructor.
#define LOWTIDE_CHECK(condition)                     \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? static_cast<void>(0)                        \
       : throw ::lowtide::CheckFailed{#condition, __FILE_NAME__, __LINE__})
