// Whole messages between two processes of the same build.
#pragma once

#include <optional>
#include <string_view>

#include "lowtide/engine/seam/types.h"

namespace lowtide::tools {

/// The message as a Channel expects to read it.
Bytes framed(std::string_view message);

/// Owns one end of a stream socket.
class Channel {
 public:
  static std::pair<Channel, Channel> make_pair();

  Channel(Channel&& other) noexcept;
  Channel& operator=(Channel&&) = delete;
  ~Channel() { close(); }

  int fd() const { return fd_; }
  void close();

  /// If the other end has gone, the message is lost, and `fill` will say so.
  void send(std::string_view message) const;
  /// Waits for more bytes. Returns false once the other end has gone.
  bool fill();
  /// The next message that has arrived whole.
  std::optional<Bytes> take();

 private:
  explicit Channel(int fd) : fd_(fd) {}

  int fd_;
  Bytes arrived_;
};

/// Throws std::system_error from errno if `result` is negative.
int checked_call(int result, const char* what);

}  // namespace lowtide::tools
