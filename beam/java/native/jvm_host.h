// The process that owns one JVM, and makes one run after another on it.
#pragma once

#include "lowtide/beam/java/native/jvm.h"

namespace lowtide::beam::java {

struct HostOptions {
  std::string folder{};  ///< An empty one, for this host alone.
  std::optional<std::uint16_t> debug_port{};
  bool keeps_files = false;  ///< Whether a run's folder is kept if it holds files.
};

/// What a host sends on its socket just before it answers, unless it will take no other request.
inline constexpr char kHostIsIdle = 1;

/// Serves the requests that come on the socket, for as long as its JVM is fit for another.
void host_jvm(int socket, const HostOptions& options);

}  // namespace lowtide::beam::java
