// Ends the command with a message and its exit code once memory runs out.
//
// It does not unwind, because a hash table that has failed to grow cannot be destroyed.
#pragma once

#include <new>

#include "lowtide/tools/cli/console.h"

namespace lowtide::tools {

/// It is in force for as long as it lives. There is one at a time.
class OutOfMemoryExit {
 public:
  explicit OutOfMemoryExit(const Console& console);
  ~OutOfMemoryExit() { std::set_new_handler(former_); }
  OutOfMemoryExit(const OutOfMemoryExit&) = delete;
  OutOfMemoryExit& operator=(const OutOfMemoryExit&) = delete;

 private:
  std::new_handler former_;
};

}  // namespace lowtide::tools
