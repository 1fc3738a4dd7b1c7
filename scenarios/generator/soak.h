// Runs generated scenarios, and keeps count of what they reached and of all that went wrong.
#pragma once

#include <map>

#include "lowtide/scenarios/data/scenario.h"

namespace lowtide::scenarios {

struct SoakFailure {
  std::string name;      ///< Such as "generated-17-batch".
  std::string problem;   ///< One line.
  std::string scenario;  ///< As YAML. `lowtide run` on it repeats the run.
};

struct Soak {
  using Counts = std::map<std::string, std::uint64_t>;

  /// Runs the generated scenario of this number: in both modes if it is bounded, and twice over if
  /// the number is a multiple of ten.
  void run(std::uint64_t number);
  /// Runs a scenario as it reads back from its YAML. It fails unless the verdict is "ok".
  void check(const std::string& name, const Scenario& scenario, bool rerun);

  /// The kinds of fault, and the rare paths, that no run has met.
  std::vector<std::string> unreached() const;

  std::uint64_t runs = 0;
  std::uint64_t reruns = 0;
  std::uint64_t steps = 0;
  std::uint64_t sinks = 0;
  /// Those for which the reference has a result even without being told what a drain let through.
  std::uint64_t determined_sinks = 0;
  Counts modes{};
  Counts end_states{};
  Counts faults{};
  Counts rare_paths{};
  std::vector<SoakFailure> failures{};
};

}  // namespace lowtide::scenarios
