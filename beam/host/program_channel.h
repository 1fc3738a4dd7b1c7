// The socket between the command and the server of a program's runs. lowtide/host/request.py is
// Python's end of it.
//
// A request is one datagram: a byte of flags, and descriptors for the spec, the trace, the
// answer and the program's output. Processes forked from the command can therefore share one server
// without a lock, and none of them has to enter Python.
#pragma once

#include <array>
#include <memory>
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

struct Wants {
  bool trace = false;
  bool debugger = false;
  bool isolation = false;  ///< See Frontend::isolate_next_run.
};

/// Has the server make one run. If `sink` throws, the run's process ends.
replay::Outcome request_run(const Descriptor& server, const replay::RunSpec& spec,
                            replay::TraceSink* sink, Wants wants);

/// A request as the server sees it.
class Request {
 public:
  /// Null once the command has ended.
  static std::unique_ptr<Request> receive(int socket);
  Request(Wants wants, const std::array<int, 4>& descriptors);

  const Wants& wants() const { return wants_; }
  replay::RunSpec spec() const;
  int trace() const { return trace_.get(); }
  int output() const { return output_.get(); }

  void pass_to(int socket) const;
  void answer(const replay::Outcome& outcome) const;
  /// The command throws it again. Any other than an InputError is a bug.
  void answer(const std::exception& error) const;

 private:
  void answer(char kind, std::string_view content) const;

  Wants wants_;
  Descriptor spec_;
  Descriptor trace_;
  Descriptor answer_;
  Descriptor output_;
};

}  // namespace lowtide::beam
