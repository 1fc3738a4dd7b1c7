// Fields that are coded against earlier ones, so that a steady stream repeats the same bytes.
//
// Every value survives the round trip, however badly it was predicted.
#pragma once

#include "lowtide/replay/format/fields.h"

namespace lowtide::replay::format {

/// A stage, written plainly. The timestamps after it are coded against that stage's own.
struct AsStage {
  StageId& value;
};
inline void save(Encoder& out, const AsStage& stage) {
  out(stage.value);
  out.context().add_to_topic(stage.value);
}
inline void load(Decoder& in, AsStage& stage) {
  in(stage.value);
  in.context().add_to_topic(stage.value);
}

/// A timestamp, coded against the last one of the same topic.
struct AsTime {
  Timestamp& value;
};
inline constexpr std::array<Timestamp, 3> kLandmarks = {kMinusInfinity, kPlusInfinity,
                                                        kGlobalWindowEnd};
inline constexpr std::uint64_t kPlainTime = 3;  ///< The timestamp follows as it is.
inline constexpr std::uint64_t kFirstTimeDelta = 4;

inline void save(Encoder& out, const AsTime& time) {
  Timestamp& last = out.context().next_time();
  for (std::size_t i = 0; i < kLandmarks.size(); ++i) {
    if (time.value == kLandmarks[i]) return out.varint(i);
  }
  const auto before = static_cast<std::uint64_t>(std::exchange(last, time.value));
  const std::uint64_t code = zigzag(static_cast<std::uint64_t>(time.value) - before);
  if (code >> 62U == 0) return out.varint(code + kFirstTimeDelta);
  out(kPlainTime, time.value);
}
inline void load(Decoder& in, AsTime& time) {
  Timestamp& last = in.version() == 1 ? in.context().times[0] : in.context().next_time();
  const std::uint64_t code = in.varint();
  if (code < kLandmarks.size()) {
    time.value = kLandmarks[code];
    return;
  }
  if (code == kPlainTime) {
    in(last);
  } else {
    last =
        static_cast<Timestamp>(static_cast<std::uint64_t>(last) + unzigzag(code - kFirstTimeDelta));
  }
  time.value = last;
}

inline WorkId load_work_of_version_1(Decoder& in) {
  std::uint32_t high = 0;
  std::int32_t delta = 0;
  in(high, delta);
  std::uint64_t& low = in.context().counts[high * 0x9e3779b1U >> 26U];
  low = static_cast<std::uint32_t>(low + static_cast<std::uint32_t>(delta));
  return WorkId{high} << 32U | low;
}

/// A work id: the shard that made it, and then how far that shard has counted.
struct AsWork {
  WorkId& value;
};
inline void save(Encoder& out, const AsWork& work) {
  if (work.value == kNoWork) return out.varint(0);
  Context& context = out.context();
  const std::uint64_t shard = (work.value - 1) % context.shards;
  const std::uint64_t count = (work.value - 1) / context.shards;
  const std::uint64_t before = std::exchange(context.counts[shard % context.counts.size()], count);
  out(shard + 1, zigzag(count - before));
}
inline void load(Decoder& in, AsWork& work) {
  work.value = in.version() == 1 ? load_work_of_version_1(in) : in.varint();
  if (in.version() == 1 || work.value == kNoWork) return;
  Context& context = in.context();
  std::uint64_t& count = context.counts[(work.value - 1) % context.counts.size()];
  count += unzigzag(in.varint());
  work.value += count * context.shards;
}

/// The id of work that ended long ago, written plainly.
struct AsLineage {
  WorkId& value;
};
inline void save(Encoder& out, const AsLineage& lineage) { out(lineage.value); }
inline void load(Decoder& in, AsLineage& lineage) {
  lineage.value = in.version() == 1 ? load_work_of_version_1(in) : in.varint();
}

/// A hash. It is often 0 or the same as the last, and otherwise nothing predicts it.
struct AsHash {
  std::uint64_t& value;
};
inline constexpr std::uint64_t kZeroHash = 0;
inline constexpr std::uint64_t kSameHash = 1;
inline constexpr std::uint64_t kNewHash = 2;

inline void save(Encoder& out, const AsHash& hash) {
  if (hash.value == 0) return out.varint(kZeroHash);
  if (std::exchange(out.context().hash, hash.value) == hash.value) return out.varint(kSameHash);
  out.varint(kNewHash);
  out.hash(hash.value);
}
inline void load(Decoder& in, AsHash& hash) {
  hash.value = in.varint();
  if (in.version() == 1 || hash.value == kZeroHash) return;
  if (hash.value > kNewHash) throw Malformed("a hash has no known form");
  if (hash.value == kNewHash) in.context().hash = in.hash();
  hash.value = in.context().hash;
}

/// A step, coded against that of the entry's stamp.
struct AsStep {
  sim::Step& value;
};
inline void save(Encoder& out, const AsStep& step) {
  out.varint(zigzag(step.value - out.context().step));
}
inline void load(Decoder& in, AsStep& step) {
  step.value = in.context().step + unzigzag(in.varint());
}

}  // namespace lowtide::replay::format
