#include "lowtide/engine/model/graph.h"

#include "lowtide/engine/events/errors.h"

namespace lowtide {

StageId Graph::add(Stage stage) {
  const StageId id = size();
  const auto require_earlier = [&](Collection from) {
    if (from.stage >= id) {
      throw InputError("'" + stage.info.label + "' reads from a stage that is not in the graph");
    }
  };
  for (const Collection from : stage.inputs) require_earlier(from);
  for (const SideInput& side : stage.side_inputs) require_earlier(side.from);

  stage.info.inputs.clear();
  stage.info.side_inputs.clear();
  for (const Collection from : stage.inputs) {
    readers_[from.stage].push_back({from.output, id, std::nullopt});
    stage.info.inputs.push_back(from.stage);
    stage.info.bounded = stage.info.bounded && stages_[from.stage].info.bounded;
  }
  for (std::uint32_t index = 0; index < stage.side_inputs.size(); ++index) {
    const Collection from = stage.side_inputs[index].from;
    readers_[from.stage].push_back({from.output, id, index});
    stage.info.side_inputs.push_back(from.stage);
  }
  stages_.push_back(std::move(stage));
  readers_.emplace_back();
  return id;
}

StageId Graph::find(std::string_view name) const {
  const auto matches = [name](std::string_view label) {
    return label.starts_with(name) && (label.size() == name.size() || label[name.size()] == '/');
  };
  for (StageId id = size(); id-- > 0;) {
    const StageInfo& info = stages_[id].info;
    if (matches(info.label) || std::ranges::any_of(info.members, matches)) return id;
  }
  throw InputError("the pipeline has no transform named '" + std::string(name) + "'");
}

void Graph::wrap_processors(
    const std::function<ProcessorFactory(StageId, ProcessorFactory)>& wrap) {
  for (StageId id = 0; id < size(); ++id) {
    stages_[id].make_processor = wrap(id, std::move(stages_[id].make_processor));
  }
}

}  // namespace lowtide
