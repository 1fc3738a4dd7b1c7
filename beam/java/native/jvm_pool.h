// A process that keeps JVMs warm for the command and all the processes that it forks.
//
// It takes the requests of replay/process/run_channel.h. Each goes to an idle host of the same
// program, or else to a new one. When the command ends, however it does, the pool kills its hosts
// with all that they have started, and removes their folders.
#pragma once

#include "lowtide/beam/java/native/jvm_host.h"

namespace lowtide::beam::java {

class JvmPool {
 public:
  /// It gives each host a folder of its own, whatever `options` says. Throws InputError.
  explicit JvmPool(const HostOptions& options);
  /// Returns once the pool's processes and folders are gone.
  ~JvmPool();
  JvmPool(const JvmPool&) = delete;
  JvmPool& operator=(const JvmPool&) = delete;

  const replay::Descriptor& socket() const { return *socket_; }

 private:
  std::unique_ptr<replay::Descriptor> socket_;
  pid_t pid_ = 0;
};

}  // namespace lowtide::beam::java
