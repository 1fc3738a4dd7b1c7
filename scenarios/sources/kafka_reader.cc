// One reader follows all the partitions. A restriction's offset counts the records it has read.
#include "lowtide/scenarios/sources/kafka_reader.h"

#include <fmt/format.h>

#include <utility>

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/model/codec.h"
#include "lowtide/scenarios/sources/service_call.h"
#include "lowtide/sim/services/kafka.h"

namespace lowtide::scenarios {
namespace {

using Timestamps = KafkaRead::Timestamps;

/// KafkaIO's allowance for what a broker has stamped and not yet shown.
constexpr Millis kIdleLogAppendLagMs = 2000;
/// A reader that is no further behind is taken to have read each record as it arrived. That keeps
/// processing-time stamps the same in most runs, which can then be compared.
constexpr Micros kPromptReadUs = 10 * kSecond;

struct KafkaCursor {
  std::size_t topic = 0;
  std::int64_t partition = 0;
  std::int64_t offset = 0;
  Timestamp latest = kMinusInfinity;  ///< Of the timestamps that it has given.
  Timestamp watermark = kMinusInfinity;
  bool ended = false;
};

struct KafkaPosition {
  static KafkaPosition decode(const Bytes& state) {
    Decoder in(state);
    KafkaPosition position{in.integer()};
    while (!in.done()) {
      position.cursors.push_back(
          {in.number(), in.integer(), in.integer(), in.integer(), in.integer(), in.number() != 0});
    }
    return position;
  }

  Bytes encode() const {
    Bytes state;
    Encoder out(state);
    out.integer(last_record_us);
    for (const KafkaCursor& at : cursors) {
      out.number(at.topic).numbers(at.partition, at.offset, at.latest, at.watermark);
      out.number(at.ended ? 1 : 0);
    }
    return state;
  }

  Micros last_record_us = 0;
  std::vector<KafkaCursor> cursors{};
};

/// What all the readers of one source in one job share.
struct KafkaSource {
  services::Services& services;
  std::string label;
  KafkaRead read;
  RecordMaker make_record;
  Micros began_us;
  KafkaPosition start;
};

std::int64_t first_offset(services::Kafka& kafka, const KafkaRead& read, const std::string& topic,
                          std::int64_t partition) {
  if (read.start_time_us) return kafka.offset_for_time(topic, partition, *read.start_time_us);
  if (const auto committed = kafka.committed(read.group, topic, partition)) return *committed;
  if (read.from_earliest) return 0;
  const services::PartitionedTopic& log = kafka.topic(topic);
  for (const services::Message& record : log.messages(partition)) {
    if (record.line != 0) return record.offset.value_or(0);
  }
  return log.end_of(partition);
}

class KafkaReader final : public Splittable {
 public:
  explicit KafkaReader(std::shared_ptr<const KafkaSource> source)
      : source_(std::move(source)),
        services_(source_->services),
        read_(source_->read),
        kafka_(services_.get<services::Kafka>()) {}

  std::vector<Restriction> restrictions(const Record& /*element*/, Bundle& /*bundle*/) override {
    return {{.to = read_.most_records.value_or(kNoEnd), .state = source_->start.encode()}};
  }

  Continuation read(Tracker& tracker) override {
    at_ = KafkaPosition::decode(tracker.state());
    const services::Call::Failure failure = make_call(
        services_, tracker.bundle(),
        {services::Service::kKafka, "fetch", fmt::to_string(fmt::join(read_.topics, ", "))});
    if (failure != services::Call::Failure::kNone) return Continuation::resume_after(kSecond);
    const bool caught_up = read_in_order_of_arrival(tracker);
    Timestamp watermark = kPlusInfinity;
    for (KafkaCursor& cursor : at_.cursors) {
      cursor.watermark = std::max(cursor.watermark, watermark_of(cursor));
      if (!cursor.ended) watermark = std::min(watermark, cursor.watermark);
    }
    tracker.state() = at_.encode();
    if (tracker.rest().from >= tracker.rest().to) return Continuation::stop();
    if (watermark == kPlusInfinity || (caught_up && services_.now_us() >= deadline_us())) {
      tell(services::Reading::kEnded);
      tracker.end_at(tracker.rest().from);
      return Continuation::stop();
    }
    // Beam reads a bounded share of an endless source as a batch, with no watermark.
    if (!read_.bounded()) tracker.set_watermark(watermark);
    return Continuation::resume_after(caught_up ? idle_delay(tracker.claims() == 0) : 0);
  }

  void finalize() override {
    for (const KafkaCursor& cursor : std::exchange(at_, {}).cursors) {
      if (read_.commits) kafka_.commit(read_.group, topic(cursor), cursor.partition, cursor.offset);
    }
  }

  bool bounded(const Restriction& /*restriction*/) const override { return read_.bounded(); }
  bool divisible(const Restriction& /*restriction*/) const override { return false; }
  std::int64_t claims_per_bundle() const override { return 1000; }

  /// Names the partition that holds the watermark.
  std::string position(const Restriction& rest) const override {
    if (read_.most_records) {
      return fmt::format("record {} of max_num_records={}", rest.from, *read_.most_records);
    }
    const KafkaCursor slowest =
        std::ranges::min(KafkaPosition::decode(rest.state).cursors, {},
                         [](const KafkaCursor& at) { return std::pair(at.ended, at.watermark); });
    return fmt::format("{}, partition {}, {}", topic(slowest), slowest.partition,
                       slowest.latest == kMinusInfinity ? "which has had no record"
                                                        : fmt::format("offset {}", slowest.offset));
  }

 private:
  const std::string& topic(const KafkaCursor& cursor) const { return read_.topics[cursor.topic]; }
  Micros deadline_us() const {
    return after(source_->began_us, read_.longest_read_us.value_or(kForever));
  }

  void tell(services::Reading reading) {
    if (!read_.bounded()) services_.readers()[source_->label] = reading;
  }

  /// Null if the partition has nothing more for now.
  const services::Message* next_record(const KafkaCursor& cursor) {
    if (cursor.ended) return nullptr;
    const services::Message* record =
        kafka_.topic(topic(cursor)).first_from(cursor.partition, cursor.offset);
    return record != nullptr && record->at_us < deadline_us() ? record : nullptr;
  }

  /// A start time may lie within the feed, whose records arrive only after the job has begun.
  bool is_before_start(const KafkaCursor& cursor, const services::Message& record) const {
    return cursor.latest == kMinusInfinity && record.line != 0 && read_.start_time_us &&
           record.time_us < *read_.start_time_us;
  }

  /// False if it stops at a checkpoint.
  bool read_in_order_of_arrival(Tracker& tracker) {
    std::set<std::pair<Micros, std::size_t>> waiting;
    const auto enqueue = [&](std::size_t index) {
      if (const auto* record = next_record(at_.cursors[index]))
        waiting.emplace(record->at_us, index);
    };
    for (std::size_t index = 0; index < at_.cursors.size(); ++index) enqueue(index);
    while (!waiting.empty()) {
      const std::size_t index = waiting.extract(waiting.begin()).value().second;
      KafkaCursor& cursor = at_.cursors[index];
      const services::Message& record = *next_record(cursor);
      const bool wanted = !record.pill && !is_before_start(cursor, record);
      if (wanted && !tracker.claim(tracker.rest().from)) return false;
      cursor.offset = record.offset.value_or(0) + 1;
      cursor.ended = record.pill;
      at_.last_record_us = std::max(at_.last_record_us, record.at_us);
      if (wanted) emit(tracker, cursor, record);
      enqueue(index);
    }
    return true;
  }

  void emit(Tracker& tracker, KafkaCursor& cursor, services::Message record) {
    const Micros arrived_us = services_.start_us() + record.at_us;
    if (read_.timestamps == Timestamps::kLogAppendTime) record.time_us = arrived_us;
    Record made = source_->make_record(topic(cursor), record);
    made.timestamp = as_hold(record.time_us / kMillisecond);
    if (read_.timestamps == Timestamps::kProcessingTime) {
      made.timestamp = std::max(
          {processing_time_us(services_, record) / kMillisecond, cursor.latest, cursor.watermark});
    }
    cursor.latest = std::max(cursor.latest, made.timestamp);
    tracker.emit(std::move(made));
  }

  Timestamp watermark_of(const KafkaCursor& cursor) {
    const Timestamp now = services_.clock_us() / kMillisecond;
    if (next_record(cursor) != nullptr) return std::min(cursor.latest, now);
    if (read_.timestamps == Timestamps::kLogAppendTime) {
      return std::max(cursor.latest, now - kIdleLogAppendLagMs);
    }
    const bool pinned =
        read_.timestamps == Timestamps::kCreateTime && cursor.latest == kMinusInfinity;
    return pinned ? kMinusInfinity : now;
  }

  /// What a bundle reads counts once it has committed, which the next look shows.
  Micros idle_delay(bool read_nothing) {
    Micros next_us = deadline_us();
    bool written = false;
    for (const std::string& name : read_.topics) {
      next_us = std::min(next_us, kafka_.next_arrival_us(name));
      written = written || is_written(services_, name);
    }
    if (next_us == kForever && read_nothing) tell(services::Reading::kAllRead);
    if (next_us == kForever && read_.bounded() && !written) return kForever;
    return idle_delay_us(services_, at_.last_record_us, next_us);
  }

  std::shared_ptr<const KafkaSource> source_;
  services::Services& services_;
  const KafkaRead& read_;
  services::Kafka& kafka_;
  KafkaPosition at_;
};

}  // namespace

Micros processing_time_us(const services::Services& services, const services::Message& record,
                          Micros period_us) {
  const Micros prompt_us = kPromptReadUs + std::max(period_us, poll_period_us(services));
  return services.now_us() - record.at_us <= prompt_us ? services.start_us() + record.at_us
                                                       : services.clock_us();
}

ProcessorFactory kafka_reader(services::Services& services, const std::string& label,
                              KafkaRead read, RecordMaker make_record) {
  if (read.topics.empty()) throw InputError("'" + label + "' names no topic");
  auto& kafka = services.get<services::Kafka>();
  KafkaPosition start{services.now_us()};
  for (std::size_t index = 0; index < read.topics.size(); ++index) {
    const std::string& topic = read.topics[index];
    require_feed(services, label, topic);
    for (std::int64_t partition = 0; partition < kafka.topic(topic).partitions(); ++partition) {
      start.cursors.push_back({index, partition, first_offset(kafka, read, topic, partition)});
    }
  }
  if (!read.bounded()) services.readers()[label] = services::Reading::kFeedLeft;
  const auto source = std::make_shared<const KafkaSource>(
      KafkaSource{services, label, std::move(read), std::move(make_record), services.now_us(),
                  std::move(start)});
  return splittable([source] { return std::make_unique<KafkaReader>(source); });
}

}  // namespace lowtide::scenarios
