// The kinds of pending work, and the rows in which a shard's table keeps them.
#pragma once

#include "lowtide/engine/model/codec.h"
#include "lowtide/engine/model/processor.h"

namespace lowtide::cluster {

enum class Cargo : std::uint8_t { kElements, kSideInput, kSplit };

/// Records on their way to one place. A bundle takes a batch whole.
struct Batch {
  Place from;
  Place to;
  Cargo cargo = Cargo::kElements;
  std::uint32_t side_index = 0;
  std::uint32_t records = 0;
  Timestamp hold = kMinusInfinity;
  /// Of all its records, if it is a side input or its reader has one.
  Window window{};
  Blob data{};  ///< Encoded records, or one encoded Split.

  void decode_into(std::vector<Record>& out) const;
};

struct Split {
  WorkId lineage = kNoWork;
  bool truncated = false;
  Micros resume_us = 0;
  Residual residual{};  ///< Its watermark is the split's hold.
};

Bytes encode(const Split& split);
Split decode_split(std::string_view bytes);

Bytes encode(const Timer& timer);
Timer decode_timer(std::string_view bytes);

/// What the engine must know of a pending timer.
struct TimerTerms {
  TimeDomain domain = TimeDomain::kEvent;
  Timestamp due = 0;
  Timestamp hold = 0;
  bool never_early = false;
};
/// From what follows the encoded cell, with which an encoded timer begins.
TimerTerms decode_timer_terms(std::string_view bytes);

/// Equal exactly when the cells are, and never a prefix of another's.
Bytes encode(const Cell& cell);

/// The least watermark, or clock reading in milliseconds, at which a timer may fire.
Timestamp due_time(const Timer& timer);

/// The first byte of a key in a shard's table. As a number, each is that same byte.
enum class RowKind : char {
  kCounter = 'c',
  kElements = 'e',
  kHead = 'h',
  kMessage = 'm',
  kReceived = 'r',
  kSplit = 's',
  kTimer = 't',
  kState = 'v',
};

inline Bytes row_key(RowKind kind) { return Bytes(1, static_cast<char>(kind)); }

/// A batch's description goes in its key, so that its row can share the batch's data.
Bytes batch_key(RowKind kind, WorkId id, const Batch& batch);
std::pair<WorkId, Batch> decode_batch(const Row& row);

/// Each shard numbers its own work, in rising order, and no two shards share a number.
constexpr WorkId work_id(std::uint64_t count, ShardId shard, ShardId shards) {
  return count * shards + shard + 1;
}

}  // namespace lowtide::cluster
