#include "lowtide/engine/cluster/running_bundle.h"

#include <xxhash.h>

#include <utility>

namespace lowtide::cluster {
namespace {

/// Order 0 is that of arrival, 1 its reverse, and any other names a shuffle.
void reorder(std::vector<Record>& records, std::uint32_t order) {
  if (order == 1) std::reverse(records.begin(), records.end());
  if (order <= 1) return;
  for (std::size_t left = records.size(); left > 1; --left) {
    const std::uint64_t hash = XXH3_64bits_withSeed(nullptr, 0, left << 8 | order);
    std::swap(records[left - 1], records[hash % left]);
  }
}

}  // namespace

RunningBundle::RunningBundle(const Job& job, Node node, View& view, Shard& shard,
                             Partition& partition, const Task& task, const Sleeper& sleeper)
    : job_(job),
      node_(node),
      view_(view),
      shard_(shard),
      partition_(partition),
      task_(task),
      sleeper_(sleeper),
      assignment_(view.assignment),
      input_watermark_(view.input[partition.place.stage]),
      output_watermark_(view.output[partition.place.stage]),
      processing_horizon_(view.timer_horizon(partition.place.stage, TimeDomain::kProcessing)),
      script_now_us_(view.processing_us()),
      router_(job, node.runtime, *assignment_, partition.place, shard.work_count()),
      state_(partition),
      timers_(partition, task.kind == Task::Kind::kTimers),
      summary_{partition.place, shard.epoch()} {
  if (task.kind == Task::Kind::kElements) {
    LOWTIDE_CHECK(task.size > 0 && task.size <= partition.ready.size());
    auto elements = partition.ready.begin();
    records_.reserve(std::min<std::uint64_t>(partition.ready_records, kBatchRecords));
    restriction_hold_ = elements->batch.hold;
    for (std::uint32_t left = task.size; left > 0; --left, ++elements) {
      elements->batch.decode_into(records_);
    }
    summary_.consumed = static_cast<std::uint32_t>(records_.size());
    reorder(records_, task.order);
  } else if (task.kind == Task::Kind::kSplit) {
    const Split& split = partition.splits.at(task.split);
    records_.push_back(split.residual.record);
    lineage_ = split.lineage;
    restriction_hold_ = split.residual.watermark;
    truncated_ = split.truncated;
  }
  const StageKind kind = job.graph().stage(partition.place.stage).info.kind;
  must_truncate_ = kind == StageKind::kSplittable && view.draining && !truncated_;
  truncated_ = truncated_ || must_truncate_;
}

std::optional<Timer> RunningBundle::next_timer() {
  if (task_.kind != Task::Kind::kTimers || fired_ == task_.size) return std::nullopt;
  std::optional<Timer> timer = timers_.fire(TimeDomain::kEvent, input_watermark_, input_watermark_);
  if (!timer)
    timer = timers_.fire(TimeDomain::kProcessing, processing_horizon_, now_us() / kMillisecond);
  if (timer) ++fired_;
  return timer;
}

void RunningBundle::absorb(const Record& record) {
  encoded_.clear();
  Encoder(encoded_).record(record);
  summary_.output_digest =
      XXH3_64bits_withSeed(encoded_.data(), encoded_.size(), summary_.output_digest);
}

void RunningBundle::emit(std::uint32_t output, Record record) {
  absorb(record);
  ++summary_.emitted;
  router_.route(output, record, encoded_);
}

void RunningBundle::publish(Record record) {
  absorb(record);
  if (notes_.empty()) notes_.reserve(records_.size());
  notes_.emplace_back(event::Published{partition_.place.stage, std::move(record)});
}

std::vector<Record> RunningBundle::side_input(std::uint32_t index, const Window& side_window) {
  std::vector<Record> records;
  const auto found = partition_.side_inputs.find({index, side_window});
  if (found == partition_.side_inputs.end()) return records;
  for (const Batch& batch : found->second) batch.decode_into(records);
  return records;
}

void RunningBundle::sleep(Micros span_us) {
  span_us = std::max<Micros>(span_us, 0);
  node_.emit(event::BundleSlept{partition_.place, span_us});
  sleeper_(span_us);
  script_now_us_ = after(script_now_us_, span_us);
}

RunningBundle::Sequel RunningBundle::apply() {
  std::vector<Batch> batches = router_.finish();
  for (const Batch& batch : batches) summary_.routed += batch.records;
  summary_.state_digest = state_.digest();
  shard_.note(summary_);

  if (task_.kind == Task::Kind::kElements) {
    for (std::uint32_t left = task_.size; left > 0; --left) shard_.take_elements(partition_);
  }
  Sequel sequel;
  state_.apply(shard_);
  timers_.apply(shard_);
  for (Event& event : notes_) shard_.note(std::move(event));
  apply_batches(std::move(batches), sequel);
  apply_residuals(sequel);
  return sequel;
}

void RunningBundle::apply_batches(std::vector<Batch> batches, Sequel& sequel) {
  for (Batch& batch : batches) {
    const StageId reader = batch.to.stage;
    // A keyed reader tells late from on time, so even here it must be admitted with a watermark.
    const bool stays = batch.to.shard == shard_.id() && batch.cargo == Cargo::kElements &&
                       !job_.graph().stage(reader).keyed();
    if (stays) {
      shard_.at(reader).arrived.push_back(shard_.open_elements(std::move(batch), kNoWork));
      sequel.fed_stages.push_back(reader);
    } else {
      sequel.messages.push_back(shard_.open_message(std::move(batch)));
    }
  }
}

void RunningBundle::apply_residuals(Sequel& sequel) {
  if (resumed()) {
    const event::SplitEnd last =
        truncated_ ? event::SplitEnd::kDrained : event::SplitEnd::kFinished;
    shard_.close_split(partition_, task_.split,
                       residuals_.empty() ? last : event::SplitEnd::kContinued);
  }
  for (Residual& residual : residuals_) {
    residual.watermark = as_hold(std::max(residual.watermark, restriction_hold_));
    // Polling a restriction that has nothing to give must not be a busy loop.
    const bool idle = !residual.progress.advanced && !residual.script && !residual.elsewhere;
    residual.delay_us = std::max(residual.delay_us, idle ? kMillisecond : 0);
    Split split{kNoWork, truncated_, after(view_.now_us, residual.delay_us), std::move(residual)};
    if (split.residual.elsewhere) {
      sequel.messages.push_back(
          shard_.open_message({.from = partition_.place,
                               .to = {partition_.place.stage, router_.other_shard()},
                               .cargo = Cargo::kSplit,
                               .hold = split.residual.watermark,
                               .data = make_blob(encode(split))}));
    } else {
      split.lineage = std::exchange(lineage_, kNoWork);
      shard_.open_split(partition_, std::move(split), kNoWork);
    }
  }
}

}  // namespace lowtide::cluster
