#include "lowtide/sim/services/kafka.h"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include "lowtide/sim/services/message_json.h"

namespace lowtide::services {

Kafka::Topic& Kafka::current(const std::string& name) {
  const auto [at, is_new] = topics_.try_emplace(name);
  Topic& topic = at->second;
  if (is_new) {
    topic.feed = services_.find_feed(name);
    topic.log.grow(0, topic.feed != nullptr ? topic.feed->partitions : 1);
  }
  feed_until(topic, services_.now_us());
  return topic;
}

void Kafka::feed_until(Topic& topic, Micros until_us) {
  for (; topic.feed != nullptr && topic.fed < topic.feed->messages.size(); ++topic.fed) {
    Message record = topic.feed->messages[topic.fed];
    if (record.at_us > until_us) break;
    if (!record.pill || record.partition) {
      append(topic, std::move(record));
      continue;
    }
    for (std::int64_t partition = 0; partition < topic.log.partitions(); ++partition) {
      record.partition = partition;
      append(topic, record);
    }
  }
}

const Message& Kafka::append(Topic& topic, Message record) {
  const auto partitions = static_cast<std::int32_t>(topic.log.partitions());
  if (!record.partition) {
    // The hash of the Java producer. This partitioner does not look at its topic.
    record.partition = record.key ? rd_kafka_msg_partitioner_murmur2(nullptr, record.key->data(),
                                                                     record.key->size(), partitions,
                                                                     nullptr, nullptr)
                                  : topic.unkeyed++ % partitions;
  }
  return topic.log.append(std::move(record));
}

Micros Kafka::next_arrival_us(const std::string& name) {
  const Topic& topic = current(name);
  const bool more = topic.feed != nullptr && topic.fed < topic.feed->messages.size();
  return more ? topic.feed->messages[topic.fed].at_us : kForever;
}

const Message& Kafka::produce(const std::string& topic, Message record, std::string writer) {
  Topic& to = current(topic);
  if (const std::int64_t partition = record.partition.value_or(0);
      partition < 0 || partition >= to.log.partitions()) {
    throw std::invalid_argument(
        fmt::format("the topic {} has no partition {}; a feed for it can say how many it has",
                    topic, partition));
  }
  if (const std::size_t size = record.data.size() + record.key.value_or("").size();
      size > kLargestRecord) {
    throw std::invalid_argument(
        fmt::format("a record of {} bytes is larger than a broker takes by default", size));
  }
  record.at_us = services_.now_us();
  if (record.time_us == 0) record.time_us = services_.clock_us();
  record.offset.reset();
  services_.topic_written();
  const Message& stored = append(to, std::move(record));
  produced_.push_back({topic, &stored, std::move(writer)});
  return stored;
}

std::int64_t Kafka::offset_for_time(const std::string& topic, std::int64_t partition,
                                    Micros clock_us) {
  const PartitionedTopic& log = current(topic).log;
  for (const Message& record : log.messages(partition)) {
    if (record.time_us >= clock_us) return record.offset.value_or(0);
  }
  return log.end_of(partition);
}

std::int64_t Kafka::foreseen_offset_for_time(const std::string& topic, std::int64_t partition,
                                             Micros clock_us) {
  Topic whole = current(topic);
  feed_until(whole, kForever);
  for (const Message& record : whole.log.messages(partition)) {
    if (record.pill || record.time_us >= clock_us) return record.offset.value_or(0);
  }
  return whole.log.end_of(partition);
}

void Kafka::commit(const std::string& group, const std::string& topic, std::int64_t partition,
                   std::int64_t offset) {
  offsets_[{group, topic, partition}] = offset;
}

std::optional<std::int64_t> Kafka::committed(const std::string& group, const std::string& topic,
                                             std::int64_t partition) const {
  const auto found = offsets_.find({group, topic, partition});
  return found == offsets_.end() ? std::nullopt : std::optional(found->second);
}

void Kafka::list_rows(std::vector<SinkRow>& rows) const {
  for (const Produced& each : produced_) {
    rows.push_back(sink_row(each.topic, *each.record, each.writer));
  }
}

}  // namespace lowtide::services
