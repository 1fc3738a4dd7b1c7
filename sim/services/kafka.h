// A Kafka cluster and its producer's partitioner. The tests hold it to a real broker.
#pragma once

#include "lowtide/sim/services/partitioned_topic.h"
#include "lowtide/sim/services/services.h"

namespace lowtide::services {

class Kafka final : public StandIn {
 public:
  /// A broker's default `message.max.bytes`, and about a producer's `max.request.size`.
  static constexpr std::size_t kLargestRecord = 1'048'588;

  explicit Kafka(Services& services) : services_(services) {}

  /// As of now. A topic is made at its first use, with its feed's partitions or with one.
  const PartitionedTopic& topic(const std::string& name) { return current(name).log; }
  /// When its feed's next message arrives, or kForever.
  Micros next_arrival_us(const std::string& name);

  /// A record without a partition goes by its key, or without one to each partition in turn. One
  /// with no `time_us` gets the clock's. Throws std::invalid_argument if the broker refuses it.
  const Message& produce(const std::string& topic, Message record, std::string writer = {});
  /// The first offset whose record is no older than this, or the end.
  std::int64_t offset_for_time(const std::string& topic, std::int64_t partition, Micros clock_us);
  /// The same once the whole feed has arrived, if nothing else is written before that.
  std::int64_t foreseen_offset_for_time(const std::string& topic, std::int64_t partition,
                                        Micros clock_us);

  void commit(const std::string& group, const std::string& topic, std::int64_t partition,
              std::int64_t offset);
  std::optional<std::int64_t> committed(const std::string& group, const std::string& topic,
                                        std::int64_t partition) const;

  void list_rows(std::vector<SinkRow>& rows) const override;

 private:
  struct Topic {
    PartitionedTopic log{};
    const Feed* feed = nullptr;
    std::size_t fed = 0;
    std::int64_t unkeyed = 0;
  };
  struct Produced {
    std::string topic;
    const Message* record;
    std::string writer;
  };

  Topic& current(const std::string& name);
  static void feed_until(Topic& topic, Micros until_us);
  static const Message& append(Topic& topic, Message record);

  Services& services_;
  std::map<std::string, Topic> topics_;
  std::vector<Produced> produced_;
  std::map<std::tuple<std::string, std::string, std::int64_t>, std::int64_t> offsets_;
};

}  // namespace lowtide::services
