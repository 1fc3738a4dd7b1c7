// The faults that only make sense for a dataflow job. The simulator decides when they strike.
#pragma once

#include "lowtide/engine/model/graph.h"
#include "lowtide/sim/world.h"

namespace lowtide::scenarios {

namespace job_fault {
/// A bundle on worker `entity` fails before the user's code runs.
inline constexpr const char* kBundleFailureBefore = "bundle-failure-before";
/// It fails after the user's code has run, and before it commits.
inline constexpr const char* kBundleFailureAfter = "bundle-failure-after";
/// After a bundle commits, the job is told to use `amount` workers. The entity is the coordinator.
inline constexpr const char* kRescale = "rescale";
}  // namespace job_fault

/// Every kind of fault that a run can suffer: the simulator's and the three above.
const std::vector<std::string>& all_fault_kinds();

class JobFaults {
 public:
  /// Declares the kinds to a world, which must outlive this and every graph passed to `infect`.
  JobFaults(sim::World& world, std::uint32_t most_workers);

  /// Lets the bundles of every stage fail.
  void infect(Graph& graph) const;
  /// One chance for a rescale. Gives the number of workers if it strikes.
  std::optional<std::uint32_t> rescale();

 private:
  sim::World& world_;
  std::uint32_t before_;
  std::uint32_t after_;
  std::uint32_t rescale_;
};

}  // namespace lowtide::scenarios
