#include "lowtide/beam/java/native/kafka_consumers.h"

#include <fmt/core.h>

#include "lowtide/engine/events/errors.h"

namespace lowtide::beam::java {
namespace {

using services::Message;

/// Each is a bundle in the JVM, and each partition has its own.
constexpr std::int64_t kMostPolls = 1000;
constexpr Micros kLongestIdlePeriodUs = 5 * kMinute;

}  // namespace

void KafkaConsumers::add_read(const std::string& label, Read read,
                              const std::vector<Partition>& partitions) {
  if (read.endless) services_.readers()[label] = services::Reading::kFeedLeft;
  reads_[label] = {std::move(read), services_.now_us()};
  for (const Partition& given : partitions) {
    const std::int64_t count = this->partitions(label, given.topic);
    for (std::int64_t number = 0; number < count; ++number) {
      if (given.number < 0 || given.number == number) progress_of(label, {given.topic, number});
    }
  }
}

std::set<std::string> KafkaConsumers::topics() const {
  std::set<std::string> names = services_.sinks();
  for (const services::Feed* feed : services_.feeds()) names.insert(feed->name);
  std::erase_if(
      names, [](const std::string& name) { return name.find_first_of("/:") != std::string::npos; });
  return names;
}

std::int64_t KafkaConsumers::partitions(const std::string& label, const std::string& topic) try {
  if (!label.empty()) scenarios::require_feed(services_, label, topic);
  return kafka().topic(topic).partitions();
} catch (const InputError& error) {
  throw InputError(reads_[label].read.place + error.what());
}

/// Null unless the read is endless. The first partition takes the place of the read as a whole.
services::Reading* KafkaConsumers::progress_of(const std::string& label,
                                               const Partition& partition) {
  if (!reads_[label].read.endless) return nullptr;
  services_.readers().erase(label);
  return &services_.readers()[fmt::format("{} {} {}", label, partition.topic, partition.number)];
}

std::int64_t KafkaConsumers::offset(const std::string& label, const Partition& partition,
                                    const OffsetQuery& query) {
  using Kind = OffsetQuery::Kind;
  const auto& [topic, number] = partition;
  const services::PartitionedTopic& log = kafka().topic(topic);
  if (query.kind == Kind::kCommitted) {
    return kafka().committed(query.group, topic, number).value_or(-1);
  }
  if (number >= log.partitions()) return 0;
  progress_of(label, partition);
  if (query.kind == Kind::kForTime) {
    return kafka().foreseen_offset_for_time(topic, number, query.time_us);
  }
  const std::deque<Message>& records = log.messages(number);
  if (query.kind == Kind::kEnd) {
    return log.end_of(number) - (!records.empty() && records.back().pill ? 1 : 0);
  }
  const Micros began_us = label.empty() ? kForever : reads_[label].began_us;
  const auto first = std::ranges::find_if(
      records, [began_us](const Message& it) { return it.line != 0 || it.at_us > began_us; });
  return first == records.end() ? log.end_of(number) : first->offset.value_or(0);
}

std::pair<Micros, Micros> KafkaConsumers::periods_us(const std::string& topic) {
  const services::Feed* feed = services_.find_feed(topic);
  if (feed == nullptr || feed->messages.empty()) return {0, 0};
  const Micros period_us = feed->messages.back().at_us / kMostPolls * feed->partitions;
  const bool dense = std::ssize(feed->messages) * feed->partitions > kMostPolls;
  return {dense ? period_us : 0, std::min(period_us, kLongestIdlePeriodUs)};
}

Fetched KafkaConsumers::fetch(const std::string& label, const Fetch& asked) {
  const auto& [topic, number] = asked.partition;
  const services::PartitionedTopic& log = kafka().topic(topic);
  services::Reading* progress = progress_of(label, asked.partition);
  const bool stopped = progress != nullptr && asked.draining;
  const bool exists = number < log.partitions();
  const auto [least_us, idle_us] = periods_us(topic);

  Fetched got;
  const Message* next = exists && !stopped ? log.first_from(number, asked.offset) : nullptr;
  while (next != nullptr && !next->pill && got.records.size() < asked.most) {
    got.records.push_back({next, scenarios::processing_time_us(services_, *next, least_us)});
    next = log.first_from(number, next->offset.value_or(0) + 1);
  }
  got.caught_up = !stopped && (next == nullptr || next->pill);
  got.ended = stopped || (next != nullptr && next->pill);

  const Micros next_us = kafka().next_arrival_us(topic);
  const bool fed = got.caught_up && next_us == kForever;
  got.exhausted = fed && !scenarios::is_written(services_, topic);
  const bool empty = !exists || log.messages(number).empty();
  const Micros last_us =
      std::max(reads_[label].began_us, empty ? 0 : log.messages(number).back().at_us);
  got.delay_us = std::max({scenarios::idle_delay_us(services_, last_us, next_us), least_us,
                           std::min(next_us - services_.now_us(), idle_us)});

  if (progress != nullptr && got.ended) {
    *progress = services::Reading::kEnded;
  } else if (progress != nullptr && fed && got.records.empty() && asked.all_committed) {
    *progress = services::Reading::kAllRead;
  }
  return got;
}

}  // namespace lowtide::beam::java
