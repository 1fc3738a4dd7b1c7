// A Kafka topic, read through librdkafka with read-committed isolation.
#pragma once

#include "lowtide/engine/sources/partitioned_log.h"

namespace lowtide::real {

struct KafkaAddress {
  std::string brokers;
  std::string topic;
  /// A file of librdkafka's `name=value` properties, or empty. Credentials belong there, since it
  /// is never recorded.
  std::string properties_path{};
};

/// Safe to share between threads. Throws InputError if the topic cannot be reached now, or has
/// fewer than `least_partitions`. Its calls outlast an outage, and throw InputError only for what
/// waiting cannot mend.
std::shared_ptr<LogIo> open_kafka_log(const KafkaAddress& address, std::int64_t least_partitions);

}  // namespace lowtide::real
