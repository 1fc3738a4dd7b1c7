// The socket between the command and a server of runs. lowtide/host/request.py is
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

namespace lowtide::replay {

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
Outcome request_run(const Descriptor& server, const RunSpec& spec, TraceSink* sink, Wants wants);

/// Has the server make a run as far as its `pause_step`. Returns the socket at which that run then
/// serves in its turn, or null if it ended first or cannot be forked.
std::unique_ptr<Descriptor> request_pause(const Descriptor& server, const RunSpec& spec);

/// The cause in the outcome of a run whose process ended without an answer.
inline constexpr const char* kProcessDied = "process-died";

/// A request as the server sees it.
class Request {
 public:
  /// Null once the command has ended.
  static std::unique_ptr<Request> receive(int socket);
  Request(Wants wants, const std::array<int, 4>& descriptors);

  const Wants& wants() const { return wants_; }
  RunSpec spec() const;
  int trace() const { return trace_.get(); }
  int output() const { return output_.get(); }

  void pass_to(int socket) const;
  /// Tells the command that the run has paused, and takes requests at `trace()` from now on.
  void announce_pause() const;
  void answer(const Outcome& outcome) const;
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

}  // namespace lowtide::replay
