// A scenario as plain data: what docs/scenarios.md describes, once it is read and checked.
#pragma once

#include <map>

#include "lowtide/replay/outcome.h"
#include "lowtide/replay/run_spec.h"
#include "lowtide/scenarios/data/kinds.h"

namespace lowtide::scenarios {

/// One output of one transform.
struct Port {
  std::string transform{};
  std::uint32_t output = 0;  ///< 1 is a filter's "rest" or an expand's "started".
  int line = 0;              ///< For messages; 0 if it comes from no file.
};

struct Transform {
  std::string name{};
  Kind kind{};
  std::vector<Port> inputs{};  ///< Flattened. A source has none.
  std::optional<Port> side{};
  int line = 0;
};

/// A record that a sink must get. Parts that are not given may be anything.
struct ExpectedRecord {
  std::optional<std::string> key{};
  std::string value{};
  std::optional<Timestamp> time{};
};

struct Expectation {
  // Each run is held to these two, and is wrong if it falls short.
  std::map<std::string, std::vector<ExpectedRecord>> records{};  ///< By sink, in any order.
  bool reference = false;  ///< Whether the sinks must get what the reference evaluator gives.

  // These describe the scenario, for a test to check. They do not change a run's verdict.
  replay::Verdict verdict = replay::Verdict::kOk;
  std::optional<JobState> state{};
  std::optional<replay::Blame> blame{};  ///< The root cause, without its detail.
};

struct Scenario {
  std::string description{};
  std::vector<Transform> pipeline{};  ///< Each after all that it reads from.
  JobOptions options{};               ///< Without `until`, which is by name.
  /// Whether `options.end_timers` was asked for. If not, a sweep may vary it where nothing that the
  /// scenario expects depends on it.
  bool end_timers_given = false;
  sim::Plan plan{};
  std::optional<sim::Moment> drain{};
  std::optional<sim::Moment> cancel{};
  std::vector<std::string> until{};
  replay::Budget budget{};
  std::string defect{};
  Expectation expect{};
};

}  // namespace lowtide::scenarios
