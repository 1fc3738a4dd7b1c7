// A child JVM that runs lowtide.host.Main. It ends with this object, or with this process.
#pragma once

#include <sys/types.h>

#include "lowtide/beam/java/native/link.h"
#include "lowtide/replay/process/run_channel.h"

namespace lowtide::beam::java {

struct JvmOptions {
  std::string directory{};  ///< Its working directory.
  /// The folder of the runs' files, which it finds at kRunFolder. Without one it can only describe.
  std::string folder{};
  std::optional<std::uint16_t> debug_port{};
};

/// Paths end up in records, and so in the digest. This name is the same in every run.
inline constexpr std::string_view kRunFolder = "/proc/self/fd/200";

class Jvm {
 public:
  /// Throws InputError.
  explicit Jvm(JvmOptions options);
  ~Jvm();
  Jvm(const Jvm&) = delete;
  Jvm& operator=(const Jvm&) = delete;

  Link& link() { return link_; }
  /// What it prints from now on is copied there.
  void print_to(int fd) { output_to_ = fd; }
  void copy_output();
  /// Once its link has ended: how it died, with the stack if it left one.
  std::string describe_death();

 private:
  struct Pipe {
    Pipe();
    std::optional<replay::Descriptor> reader;
    std::optional<replay::Descriptor> writer;
  };

  void await();

  JvmOptions options_;
  double blocked_seconds_;
  Pipe requests_;
  Pipe answers_;
  Pipe output_;
  int output_to_ = 2;
  std::string last_output_;
  pid_t pid_ = 0;
  Link link_;
};

}  // namespace lowtide::beam::java
