// A scenario's pipeline as the engine's graph, for one run.
#pragma once

#include "lowtide/engine/model/graph.h"
#include "lowtide/scenarios/run/run.h"
#include "lowtide/scenarios/transforms/outside.h"

namespace lowtide::scenarios {

class Assembly {
 public:
  /// With `tap_reads`, what each transform in `drainable` emits is published too. Throws
  /// InputError.
  Assembly(const Scenario& scenario, bool tap_reads);

  const Graph& graph() const { return graph_; }
  Outside& outside() const { return *outside_; }
  /// The transforms that a drain may cut short.
  const std::set<std::string>& drainable() const { return drainable_; }

  StageId publisher(const std::string& sink) const;
  /// By the name of a sink, or of a transform that is tapped. Each has an entry.
  RecordsByName sort_out(std::vector<event::Published> published) const;

 private:
  Graph graph_;
  std::shared_ptr<Outside> outside_ = std::make_shared<Outside>();
  std::set<std::string> drainable_;
  std::map<StageId, std::string> publishers_;
};

}  // namespace lowtide::scenarios
