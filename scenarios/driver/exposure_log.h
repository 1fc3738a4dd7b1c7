// Which variations each transform of a run could have met, and which it did.
#pragma once

#include <map>

#include "lowtide/replay/state/run_state.h"
#include "lowtide/sim/world.h"

namespace lowtide::scenarios {

class ExposureLog {
 public:
  /// Call it once the job's plan is made, before its first event.
  void begin_job(const sim::World& world, std::size_t stages);
  void event(const Event& event);
  /// Call it before `state` has the decision.
  void decision(const replay::RunState& state, const sim::Decision& decision);

  std::vector<replay::Exposure> end_job(const sim::World& world,
                                        const std::vector<StageInfo>& stages);

 private:
  struct Bundles {
    bool ran = false;
    bool crashed = false;
  };

  std::vector<Bundles> bundles_;
  /// By site: whether it shapes the plan, and so is about one transform and not about its stage.
  std::map<std::string, bool> shapes_plan_;
};

}  // namespace lowtide::scenarios
