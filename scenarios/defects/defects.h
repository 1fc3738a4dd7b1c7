// Engine bugs to practise on, one for each way in which an engine is known to lose a pipeline.
//
// Each stands between a node and its Runtime, and bends what passes. The engine has no hook for
// them, and none leaves a mark in the trace but its effects.
#pragma once

#include "lowtide/scenarios/defects/node_wrapper.h"
#include "lowtide/sim/world.h"

namespace lowtide::scenarios {

std::vector<std::string> defect_names();

/// The wrapper for one job in this world. Throws InputError for an unknown name.
NodeWrapper plant_defect(std::string_view name, const sim::World& world);

/// While it lives, hears of each step at which a defect bends something on this thread. It lets a
/// test check an analysis against the truth.
class StrikeWatch {
 public:
  StrikeWatch();
  ~StrikeWatch();
  StrikeWatch(const StrikeWatch&) = delete;
  StrikeWatch& operator=(const StrikeWatch&) = delete;

  std::vector<sim::Step> steps;
};

}  // namespace lowtide::scenarios
