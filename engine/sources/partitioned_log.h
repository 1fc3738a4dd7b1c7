// A log in partitions, such as a Kafka topic, as a source. A partition ends at its poison pill or
// its end offset, and never because it has nothing more for now. The source ends when all have.
#pragma once

#include "lowtide/engine/model/processor.h"

namespace lowtide {

struct LogRecord {
  std::int64_t offset = 0;
  Bytes key{};
  Bytes value{};
  Timestamp time = 0;
};

struct Fetched {
  std::vector<LogRecord> records{};  ///< In order of offset.
  /// Every offset from the one asked for up to this is in `records` or will never hold a record:
  /// it is a transaction's marker, was aborted, or was compacted away.
  std::int64_t next = 0;
};

/// All that the source asks of a broker. Both give nothing while it cannot be reached.
class LogIo {
 public:
  virtual ~LogIo() = default;
  /// How many there are. They are numbered from 0, and none is ever removed.
  virtual std::optional<std::int64_t> partitions() = 0;
  /// Does not wait for records.
  virtual std::optional<Fetched> fetch(std::int64_t partition, std::int64_t offset) = 0;
};

struct PartitionedLogOptions {
  std::optional<Bytes> pill{};  ///< The value that ends a partition. It is not emitted.
  /// By partition: the first offset not to read. With these the source is bounded.
  std::vector<std::int64_t> end_offsets{};
  /// If this or `end_offsets` says how many partitions to read, each has a reader of its own.
  /// Otherwise one reader follows them all, added ones too: only it can know that all have ended.
  std::int64_t partitions = 0;
  Micros poll_us = 100 * kMillisecond;
  Millis lag_ms = 0;  ///< How far a partition's watermark stays behind its latest timestamp.
  /// After this long with nothing to read, a partition's watermark follows the clock.
  Micros idle_us = kForever;
};

/// Gives each worker its access to the log.
using LogOpener = std::function<std::shared_ptr<LogIo>(NodeId worker)>;

/// For a stage of kind kSplittable.
ProcessorFactory partitioned_log(LogOpener open, PartitionedLogOptions options);

}  // namespace lowtide
