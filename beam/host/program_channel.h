// The command's end of the socket to a program's fork server (lowtide/host/request.py is the
// other).
//
// A request is one datagram: a byte of flags, and descriptors for the spec, the trace, the
// answer and the program's output. Processes forked from the command can therefore share one server
// without a lock, and none of them has to enter Python.
#pragma once

#include <string_view>

#include "lowtide/replay/trace.h"

namespace lowtide::beam {

class Descriptor {
 public:
  /// Throws std::system_error if `fd` is the result of a call that failed.
  explicit Descriptor(int fd);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return fd_; }

 private:
  int fd_;
};

/// Throws std::system_error.
void write_fully(int fd, std::string_view bytes);

/// Has the server make one run. If `sink` throws, the run's process ends.
replay::Outcome request_run(const Descriptor& server, const replay::RunSpec& spec,
                            replay::TraceSink* sink, bool debug);

}  // namespace lowtide::beam
