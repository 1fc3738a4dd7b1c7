// The server from which an input's checkpoints start: see replay/process/checkpoints.h.
#pragma once

#include "lowtide/replay/process/run_channel.h"
#include "lowtide/scenarios/driver/frontend.h"
#include "lowtide/tools/sweep/child.h"

namespace lowtide::tools {

/// A frontend that makes its runs in this process gets a forked one. LOWTIDE_CHECKPOINTS=0 turns
/// checkpoints off.
class PausingServer {
 public:
  PausingServer(scenarios::Frontend& frontend, const replay::RunSpec& spec);

  /// Null if the input's runs cannot be forked.
  const replay::Descriptor* socket() const { return socket_; }

 private:
  std::optional<replay::Descriptor> own_socket_;
  std::optional<Child> process_;
  const replay::Descriptor* socket_ = nullptr;
};

}  // namespace lowtide::tools
