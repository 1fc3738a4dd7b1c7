#include "lowtide/replay/state/work_text.h"

#include <fmt/format.h>

#include "lowtide/replay/text/describe.h"

namespace lowtide::replay {

std::string_view kind_of(const Work& work, const RunState& state) {
  if (work.as<OpenElements>() != nullptr) return "elements";
  if (work.as<OpenMessage>() != nullptr) return "message";
  if (work.as<OpenSplit>() != nullptr) return "split";
  return state.stages()[work.place.stage].kind == StageKind::kGrouping ? "window" : "timer";
}

std::string describe(const Work& work, const RunState& state) {
  if (const auto* elements = work.as<OpenElements>()) {
    return format_count(elements->records, "queued record");
  }
  if (const auto* message = work.as<OpenMessage>()) {
    return fmt::format(
        "{} message of {} to {}, {}", message->delivered ? "an unacknowledged" : "an undelivered",
        format_count(message->records, "record"), label_of(message->to.stage, state.stages()),
        describe_shard(message->to.shard, state));
  }
  if (const auto* timer = work.as<OpenTimer>()) {
    return fmt::format("timer '{}' of key '{}' in window {}, due at {} in {} time",
                       printable(timer->name()), printable(timer->key),
                       format_window(timer->window()), format_timestamp(timer->due),
                       timer->domain() == TimeDomain::kEvent ? "event" : "processing");
  }
  const std::string& position = work.as<OpenSplit>()->progress.position;
  return position.empty() ? "a split" : "the split (" + printable(position, 100) + ")";
}

std::string describe_shard(ShardId shard, const RunState& state) {
  const NodeId worker = state.shard(shard).worker;
  return fmt::format("shard {} on {}", shard,
                     worker == kNoNode ? "no worker" : format_node(worker));
}

}  // namespace lowtide::replay
