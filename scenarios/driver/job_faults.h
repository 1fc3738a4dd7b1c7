// The faults that only make sense for a dataflow job. The simulator decides when they strike.
#pragma once

#include <set>

#include "lowtide/engine/model/graph.h"
#include "lowtide/replay/state/fault_names.h"
#include "lowtide/sim/world.h"

namespace lowtide::scenarios {

/// Every kind of fault that a run can suffer: the simulator's and those in `job_fault`.
const std::vector<std::string>& all_fault_kinds();

class JobFaults {
 public:
  /// Declares the kinds to a world, which must outlive this and every graph passed to `infect`.
  JobFaults(sim::World& world, std::uint32_t most_workers);

  /// Lets the bundles of every stage fail. Faults too seldom strike the one bundle whose side
  /// effect is not idempotent, so with `choose_retries` running a bundle again is also a choice.
  void infect(Graph& graph, bool choose_retries);
  /// One chance for a rescale. Gives the number of workers if it strikes.
  std::optional<std::uint32_t> rescale();

 private:
  bool chooses_retry(Bundle& bundle);

  sim::World& world_;
  std::set<Place> retrying_;
  std::uint32_t before_;
  std::uint32_t after_;
  std::uint32_t rescale_;
};

}  // namespace lowtide::scenarios
