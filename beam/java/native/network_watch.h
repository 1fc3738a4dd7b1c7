// Keeps an offline JVM from the network, and makes warnings of its attempts. See docs/offline.md.
#pragma once

#include "lowtide/beam/host/network_guard.h"
#include "lowtide/scenarios/driver/simulation.h"

namespace lowtide::beam::java {

/// Those of `--allow-host`, without scheme, port or capitals.
std::vector<std::string> allowed_hosts_of(const replay::Input& input);

class NetworkWatch {
 public:
  /// If the input is offline, this confines the process and all that it starts from now on.
  explicit NetworkWatch(const replay::Input& input);

  /// `where` has the transform, the file and the line. `host` is empty if it is not known.
  void add(const replay::Blame& where, const std::string& host, const std::string& target);
  /// Puts what the filter has refused since the last call down to the transform that this names.
  void hear_filter(const std::function<std::string()>& transform);
  /// Ends a run.
  void report(scenarios::Simulation& simulation);

 private:
  struct Attempts {
    replay::Blame where{};
    std::map<std::string, std::string> targets{};  ///< By host.
  };

  bool offline_;
  std::optional<NetworkGuard> guard_;
  std::string obstacle_;
  std::map<std::string, Attempts> attempts_;  ///< By transform.
};

}  // namespace lowtide::beam::java
