#include "lowtide/engine/cluster/router.h"

#include <xxhash.h>

namespace lowtide::cluster {
namespace {

constexpr ChoiceSite kBatchSizeSite{"batch-size"};
constexpr ChoiceSite kPlacementSite{"placement"};

/// Only a bundle's first few batches are made small, or a large input would be a flood of them.
constexpr std::uint32_t kSmallBatches = 16;
/// A batch that gets a second record mostly gets several.
constexpr std::size_t kUsualRecords = 8;
constexpr std::size_t kBatchBytes = std::size_t{1} << 20;

}  // namespace

Router::Router(const Job& job, Runtime& runtime, const Assignment& assignment, Place from,
               std::uint64_t rotation)
    : job_(job),
      runtime_(runtime),
      assignment_(assignment),
      from_(from),
      shards_(job.options().shard_count()),
      rotation_(rotation),
      readers_(job.graph().readers(from.stage)),
      full_batch_records_(std::min(kBatchRecords, job.options().queue_records)),
      lanes_(readers_.size()) {}

ShardId Router::other_shard() {
  if (shards_ == 1) return 0;
  return static_cast<ShardId>((from_.shard + 1 + rotation_++ % (shards_ - 1)) % shards_);
}

void Router::choose_lane(std::uint32_t reader) {
  Lane& lane = lanes_[reader];
  const StageId id = readers_[reader].stage;
  const Stage& stage = job_.graph().stage(id);
  const std::uint32_t entity = job_.graph().choice_entity(id);
  lane.chosen = true;
  lane.batch_records = full_batch_records_;
  if (readers_[reader].side_index) return;

  if (stage.info.kind == StageKind::kSplittable) {
    lane.batch_records = 1;
  } else if (const std::uint32_t size = runtime_.choose(kBatchSizeSite, entity, 6); size != 0) {
    lane.batch_records = size;
    lane.small_batches = kSmallBatches;
  }
  if (stage.keyed()) return;
  lane.spread = stage.spread || runtime_.choose(kPlacementSite, entity, 2) != 0;
  lane.shard = lane.spread ? static_cast<ShardId>(rotation_++ % shards_) : from_.shard;
}

void Router::route(std::uint32_t output, const Record& record, std::string_view encoded) {
  for (std::uint32_t reader = 0; reader < readers_.size(); ++reader) {
    if (readers_[reader].output != output) continue;
    Lane& lane = lanes_[reader];
    if (!lane.chosen) choose_lane(reader);
    const StageId id = readers_[reader].stage;
    const Stage& stage = job_.graph().stage(id);

    ShardId shard = lane.shard;
    if (stage.keyed() && !readers_[reader].side_index) {
      const std::uint64_t hash =
          XXH3_64bits_withSeed(record.key.data(), record.key.size(), assignment_.salts[id]);
      shard = static_cast<ShardId>(hash % shards_);
    }
    static const Window any_window;
    auto& [address, open] =
        open_batch(reader, shard, stage.side_inputs.empty() ? any_window : record.window);
    if (open.records == 1) open.data.reserve(std::min(kUsualRecords * encoded.size(), kBatchBytes));
    open.data += encoded;
    open.earliest = std::min(open.earliest, record.timestamp);
    if (++open.records < lane.batch_records && open.data.size() < kBatchBytes) continue;

    seal(address, open);
    if (lane.spread) lane.shard = (lane.shard + 1) % shards_;
    if (lane.small_batches != 0 && --lane.small_batches == 0) {
      lane.batch_records = full_batch_records_;
    }
  }
}

// Records mostly come in runs for one batch.
std::pair<const Router::Address, Router::OpenBatch>& Router::open_batch(std::uint32_t reader,
                                                                        ShardId shard,
                                                                        const Window& window) {
  const bool same = last_open_ != nullptr && last_open_->first.reader == reader &&
                    last_open_->first.shard == shard && last_open_->first.window == window;
  if (!same) last_open_ = &*open_.try_emplace({reader, shard, window}).first;
  return *last_open_;
}

void Router::seal(const Address& address, OpenBatch& open) {
  const Graph::Reader& reader = readers_[address.reader];
  Batch batch{.from = from_,
              .to = {reader.stage, address.shard},
              .records = open.records,
              .hold = as_hold(open.earliest),
              .window = address.window,
              .data = make_blob(std::move(open.data))};
  open.records = 0;
  open.earliest = kPlusInfinity;
  open.data.clear();
  if (!reader.side_index) {
    sealed_.push_back(std::move(batch));
    return;
  }
  // Any shard may come to run the reader, so each gets the side input.
  batch.cargo = Cargo::kSideInput;
  batch.side_index = *reader.side_index;
  for (batch.to.shard = 0; batch.to.shard < shards_; ++batch.to.shard) sealed_.push_back(batch);
}

std::vector<Batch> Router::finish() {
  sealed_.reserve(sealed_.size() + open_.size());
  for (auto& [address, open] : open_) {
    if (open.records != 0) seal(address, open);
  }
  return std::move(sealed_);
}

}  // namespace lowtide::cluster
