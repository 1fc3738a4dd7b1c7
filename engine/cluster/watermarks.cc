#include "lowtide/engine/cluster/watermarks.h"

#include "lowtide/engine/seam/check.h"

namespace lowtide::cluster {
namespace {

void lower(event::WatermarkMoved& bound, Timestamp value, event::Limit limit,
           std::uint32_t limiter) {
  if (value >= bound.value) return;
  bound.value = value;
  bound.limit = limit;
  bound.limiter = limiter;
}

}  // namespace

Watermarks::Watermarks(const Job& job, Node node)
    : job_(job),
      node_(node),
      stages_(job.graph().size()),
      shards_(job.options().shard_count()),
      unheard_shards_(job.options().shard_count()),
      unfinished_stages_(job.graph().size()) {
  for (auto stage = static_cast<StageId>(stages_.size()); stage-- > 0;) {
    stages_[stage].watermarks.stage = stage;
    stale_.insert(stale_.end(), stage);
  }
}

void Watermarks::restore(const StageWatermarks& stored) {
  stages_[stored.stage].watermarks = stored;
  if (finished(stored.stage)) --unfinished_stages_;
}

void Watermarks::take(const ShardReport& report) {
  ShardState& shard = shards_[report.shard];
  LOWTIDE_CHECK(report.epoch != 0 && report.epoch >= shard.epoch);
  if (report.complete) {
    auto left_out = shard.stages;
    for (const PlaceReport& place : report.places) left_out.erase(place.place.stage);
    for (const StageId stage : left_out) set({{stage, report.shard}}, report.epoch, true);
  }
  if (shard.epoch == 0) --unheard_shards_;
  shard.epoch = report.epoch;
  for (const PlaceReport& place : report.places) set(place, report.epoch, report.complete);
}

void Watermarks::set(const PlaceReport& report, Epoch epoch, bool always_tell) {
  const auto [stage, shard_id] = report.place;
  ShardState& shard = shards_[shard_id];
  std::vector<PlaceReport>& places = stages_[stage].places;
  auto entry = std::ranges::find(places, report.place, &PlaceReport::place);
  if (entry == places.end()) {
    entry = places.insert(entry, {report.place});
    shard.stages.insert(stage);
  }
  if (entry->busy != report.busy) {
    LOWTIDE_CHECK(report.busy || (shard.busy_places > 0 && busy_places_ > 0));
    shard.busy_places = report.busy ? shard.busy_places + 1 : shard.busy_places - 1;
    busy_places_ = report.busy ? busy_places_ + 1 : busy_places_ - 1;
  }
  if (always_tell || entry->input_hold != report.input_hold ||
      entry->output_hold != report.output_hold) {
    node_.emit(event::HoldsReported{report.place, epoch, report.input_hold, report.output_hold});
    stale_.insert(stage);
  }
  *entry = report;
  if (report.idle()) {
    places.erase(entry);
    shard.stages.erase(stage);
  }
}

std::optional<StageId> Watermarks::first_stale() const {
  if (stale_.empty()) return std::nullopt;
  return *stale_.rbegin();
}

event::WatermarkMoved Watermarks::input_bound(StageId stage) const {
  event::WatermarkMoved bound{stage, event::Edge::kInput, kPlusInfinity};
  for (const StageId upstream : job_.graph().stage(stage).info.inputs) {
    lower(bound, of(upstream).output, event::Limit::kUpstream, upstream);
  }
  for (const PlaceReport& report : places(stage)) {
    lower(bound, report.input_hold, event::Limit::kShard, report.place.shard);
  }
  if (job_.options().mode == Mode::kBatch && job_.graph().stage(stage).whole_input_in_batch &&
      bound.value < kPlusInfinity) {
    bound.value = kMinusInfinity;
  }
  return bound;
}

event::WatermarkMoved Watermarks::output_bound(StageId stage) const {
  event::WatermarkMoved bound{stage, event::Edge::kOutput, kPlusInfinity};
  lower(bound, of(stage).input, event::Limit::kOwnInput, 0);
  for (const PlaceReport& report : places(stage)) {
    lower(bound, report.output_hold, event::Limit::kShard, report.place.shard);
  }
  if (job_.options().mode == Mode::kBatch && bound.value < kPlusInfinity) {
    bound.value = kMinusInfinity;
  }
  return bound;
}

std::vector<StageId> Watermarks::advance(Journal& journal) {
  const auto raise = [&journal](Timestamp& watermark, const event::WatermarkMoved& bound) {
    if (bound.value <= watermark) return false;
    watermark = bound.value;
    journal.note(bound);
    return true;
  };
  std::vector<StageId> moved;
  // Readers have higher numbers than what they read, so one pass in order settles everything.
  while (!stale_.empty()) {
    const StageId stage = *stale_.rbegin();
    stale_.erase(std::prev(stale_.end()));
    StageWatermarks& watermarks = stages_[stage].watermarks;
    const bool input_moved = raise(watermarks.input, input_bound(stage));
    const bool output_moved = raise(watermarks.output, output_bound(stage));
    LOWTIDE_CHECK(watermarks.output <= watermarks.input);
    if (input_moved || output_moved) moved.push_back(stage);
    if (!output_moved) continue;
    LOWTIDE_CHECK(unfinished_stages_ > 0);
    if (finished(stage)) --unfinished_stages_;
    for (const Graph::Reader& reader : job_.graph().readers(stage)) {
      if (!reader.side_index) stale_.insert(reader.stage);
    }
  }
  return moved;
}

}  // namespace lowtide::cluster
