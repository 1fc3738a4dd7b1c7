// A forked process that cannot outlive its owner.
#pragma once

#include <sys/types.h>

#include <functional>

#include "lowtide/tools/sweep/channel.h"

namespace lowtide::tools {

/// It leads a process group of its own: Ctrl-C reaches the owner alone, which decides what to keep,
/// and whatever the child has forked ends with it.
class Child {
 public:
  /// The child runs `main` with its end of the channel, and exits without unwinding.
  explicit Child(const std::function<void(Channel&)>& main);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  Channel& channel() { return ends_.first; }
  /// Does not wait. The channel may stay open after this, held by what the child forked.
  bool has_exited() const;
  /// Ends it, and says how it had ended: "exit code 3" or "Segmentation fault".
  std::string reap();

 private:
  std::pair<Channel, Channel> ends_;
  pid_t pid_ = 0;
};

/// Sends this process's stdout and stderr to a file.
void redirect_output(const std::string& path);

}  // namespace lowtide::tools
