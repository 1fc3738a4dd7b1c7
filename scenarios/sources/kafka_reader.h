// Reads the Kafka stand-in by the rules of Beam's KafkaIO. docs/services.md gives their sources.
#pragma once

#include "lowtide/scenarios/sources/topic_reader.h"

namespace lowtide::scenarios {

struct KafkaRead {
  enum class Timestamps : std::uint8_t { kProcessingTime, kCreateTime, kLogAppendTime };

  std::vector<std::string> topics{};
  Timestamps timestamps = Timestamps::kProcessingTime;
  /// Where to start if the group has no offset. Otherwise it skips what the run has written so far.
  bool from_earliest = false;
  std::optional<Micros> start_time_us{};  ///< By the clock. It overrides the group's offsets.
  std::string group{};
  bool commits = false;  ///< Whether it gives the group its offsets, after each bundle commits.
  // With either of these the source is bounded, and a drain does not stop it.
  std::optional<std::int64_t> most_records{};
  std::optional<Micros> longest_read_us{};

  bool bounded() const { return most_records || longest_read_us; }
};

/// By the clock: when a reader that polls no more than once in this period is taken to read it.
Micros processing_time_us(const services::Services& services, const services::Message& record,
                          Micros period_us = 0);

/// For a stage of kind kSplittable, in the next job to start. Throws InputError.
ProcessorFactory kafka_reader(services::Services& services, const std::string& label,
                              KafkaRead read, RecordMaker make_record = plain_record);

}  // namespace lowtide::scenarios
