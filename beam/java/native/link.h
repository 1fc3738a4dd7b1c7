// Messages to and from a JVM, over two pipes.
#pragma once

#include <functional>

#include "lowtide/beam/java/native/fields.h"
#include "lowtide/beam/java/native/protocol.h"

namespace lowtide::beam::java {

/// The JVM has ended, or must be ended, and with it the run. It is no `std::exception`, so that it
/// passes through the engine.
struct JvmLost {
  replay::Verdict verdict = replay::Verdict::kWrong;
  replay::Blame blame{};
};

class Link {
 public:
  /// `await` is called before each read. It returns once there is something to read or never will
  /// be, and may throw.
  Link(int from_jvm, int to_jvm, std::function<void()> await = {})
      : from_jvm_(from_jvm), to_jvm_(to_jvm), await_(std::move(await)) {}

  void send(ToJvm kind, const std::function<void(Encoder&)>& write_fields);
  void reply(const std::function<void(Encoder&)>& write_fields) {
    send(ToJvm::kReply, write_fields);
  }
  /// Its fields last until the next `receive`. Throws JvmLost, with no detail, at the pipe's end.
  std::pair<FromJvm, Decoder> receive();
  /// Replaces what is called whenever a message has come.
  void after_receiving(std::function<void()> action) { after_receiving_ = std::move(action); }

 private:
  void fill(std::size_t size);

  int from_jvm_;
  int to_jvm_;
  std::function<void()> await_;
  std::function<void()> after_receiving_;
  Bytes received_;
  std::size_t taken_ = 0;
};

}  // namespace lowtide::beam::java
