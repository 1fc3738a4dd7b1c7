#include "lowtide/replay/format/job_bounds.h"

#include "lowtide/replay/format/archive.h"

namespace lowtide::replay::format {

void JobBounds::check_stage(StageId stage) const {
  if (stage >= stages_.size()) throw Malformed("an event names a stage that its job lacks");
}

void JobBounds::check_shard(ShardId shard) const {
  if (shard >= shards_) throw Malformed("an event names a shard that its job lacks");
}

void JobBounds::check_node(NodeId node) const {
  if (node > workers_) throw Malformed("an event names a worker that its job lacks");
}

// By the names of the fields, so that a new event is checked without being listed here.
template <typename T>
void JobBounds::check_fields(const T& e) const {
  if constexpr (requires { e.place; }) check_fields(e.place);
  if constexpr (requires { e.to; }) check_fields(e.to);
  if constexpr (requires { e.stage; }) check_stage(e.stage);
  if constexpr (requires { e.side_stage; }) check_stage(e.side_stage);
  if constexpr (requires { e.shard; }) check_shard(e.shard);
  if constexpr (requires { e.worker; }) check_node(e.worker);
  if constexpr (requires { e.limiter; }) {
    if (e.limit == event::Limit::kUpstream) check_stage(e.limiter);
    if (e.limit == event::Limit::kShard) check_shard(e.limiter);
  }
}

void JobBounds::check(NodeId node, const Event& event) {
  if (const auto* job = std::get_if<event::JobPlanned>(&event)) adopt(*job);
  if (!planned_) throw Malformed("an event comes before any job");
  if (node != kNoNode) check_node(node);
  std::visit([this](const auto& e) { check_fields(e); }, event);
}

void JobBounds::adopt(const event::JobPlanned& job) {
  const std::uint64_t workers = std::uint64_t{job.options.workers} + job.options.spare_workers;
  const std::uint64_t shards = job.options.shard_count();
  const std::uint64_t stages = job.stages.size();
  if (workers == 0) throw Malformed("a job has no workers");
  if (std::max({workers, shards, stages}) > kMaxJobDimension || stages * shards > kMostPlaces) {
    throw Malformed("a job is too large");
  }
  for (StageId stage = 0; stage < stages; ++stage) {
    for (const auto* inputs : {&job.stages[stage].inputs, &job.stages[stage].side_inputs}) {
      if (std::any_of(inputs->begin(), inputs->end(),
                      [&](StageId from) { return from >= stage; })) {
        throw Malformed("a stage reads from one that does not come before it");
      }
    }
  }
  planned_ = true;
  stages_ = job.stages;
  shards_ = job.options.shard_count();
  workers_ = job.options.all_workers();
  for (const StageId stage : job.options.until) check_stage(stage);
}

}  // namespace lowtide::replay::format
