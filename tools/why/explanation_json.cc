// An explanation for programs. docs/json.md lists the fields.
#include "lowtide/replay/blame/causes.h"
#include "lowtide/replay/state/work_text.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/why/explanation.h"

namespace lowtide::tools {

Json Explanation::stage_json(StageId stage) const {
  const std::string& label = state_.stages()[stage].label;
  const replay::UserTransform holder = user_transform_of(label, transforms_);
  return with_place(Json::object().set("transform", label).set("user_transform", holder.name),
                    holder.file, holder.line);
}

Json Explanation::owner_json() const {
  const replay::Work* owner = trail_.owner;
  if (owner == nullptr) return {};
  const NodeId worker = state_.shard(owner->place.shard).worker;
  Json json = stage_json(owner->place.stage)
                  .set("kind", replay::kind_of(*owner, state_))
                  .set("hold_ms", owner->hold)
                  .set("since_step", replay::held_since(*owner).step)
                  .set("shard", owner->place.shard)
                  .set("worker", worker == kNoNode ? Json() : Json(worker));
  if (const auto* timer = owner->as<replay::OpenTimer>()) {
    json.set("key", timer->key)
        .set("window", replay::format_window(timer->window()))
        .set("timer", timer->name());
  } else if (const auto* split = owner->as<replay::OpenSplit>()) {
    json.set("position", split->progress.position);
  }
  return json;
}

Json Explanation::json() const {
  Json chain = Json::array();
  for (const replay::Link& link : trail_.links) {
    const replay::StageState& stage = state_.stage(link.stage);
    chain.push(stage_json(link.stage)
                   .set("side_input", link.side_input)
                   .set("input_ms", stage.input.value)
                   .set("output_ms", stage.output.value)
                   .set("since_step", stage.output.since.step));
  }
  Json transitions = Json::array();
  for (const auto& [stamp, moved] : last_transitions({})) {
    transitions.push(Json::object()
                         .set("step", stamp.step)
                         .set("transform", state_.stages()[moved.stage].label)
                         .set("edge", replay::name_of(moved.edge))
                         .set("value_ms", moved.value));
  }
  const std::string_view advice = blame_.empty() ? "" : replay::advice_for(blame_.front());

  Json json = outcome_ ? outcome_json(*outcome_) : verdictless_json();
  json.set("verdict", replay::name_of(verdict()))
      .set("seed", seed_)
      .set("blame", blame_json(blame_))
      .set("complete", outcome_.has_value())
      .set("step", moment_.step)
      .set("chain", std::move(chain))
      .set("owner", owner_json())
      .set("transitions", std::move(transitions))
      .set("advice", advice.empty() ? Json() : Json(advice));
  return json;
}

}  // namespace lowtide::tools
