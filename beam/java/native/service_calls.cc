#include "lowtide/beam/java/native/service_calls.h"

#include "lowtide/sim/services/pubsub.h"

namespace lowtide::beam::java {
namespace {

using services::Message;

services::Attribute read_attribute(Decoder& in) { return {read_text(in), read_text(in)}; }

Partition read_partition(Decoder& in) { return {read_text(in), in.integer()}; }

Message read_message(Decoder& in) {
  const std::optional<Bytes> data = read_optional(in, read_text);
  return {.data = data.value_or(""),
          .key = read_optional(in, read_text),
          .attributes = read_list(in, read_attribute),
          .time_us = in.integer(),
          .partition = read_optional(in, &Decoder::integer),
          .tombstone = !data};
}

void write_optional(Encoder& out, bool present, const Bytes& bytes) {
  out.numbers(present);
  if (present) out.bytes(bytes);
}

void write_message(Encoder& out, const Message& message) {
  write_optional(out, !message.tombstone, message.data);
  write_optional(out, message.key.has_value(), message.key.value_or(""));
  out.number(message.attributes.size());
  for (const services::Attribute& each : message.attributes) out.bytes(each.name).bytes(each.value);
  out.integer(message.time_us);
}

void begin(Decoder& in, StageBundle* bundle, Encoder& out) {
  using Failure = services::Call::Failure;
  scenarios::ServiceRequest request{read_enum<services::Service>(in), read_text(in), read_text(in),
                                    in.number()};
  const services::Call call =
      bundle != nullptr ? bundle->begin_call(std::move(request)) : services::Call{};
  out.numbers(call.latency_us, call.failure != Failure::kBeforeEffect,
              call.failure == Failure::kNone);
}

}  // namespace

void ServiceCalls::serve(ServiceCall call, Decoder& in, StageBundle* bundle) {
  link_.reply([&](Encoder& out) { answer(call, in, bundle, out); });
}

void ServiceCalls::answer(ServiceCall call, Decoder& in, StageBundle* bundle, Encoder& out) {
  switch (call) {
    case ServiceCall::kBegin:
      return begin(in, bundle, out);
    case ServiceCall::kAddSink:
      return services_.add_sink(read_text(in));
    case ServiceCall::kHasMessages: {
      const std::string_view name = in.bytes();
      out.numbers(services_.find_feed(name) != nullptr, scenarios::is_written(services_, name));
      return;
    }
    case ServiceCall::kPublish:
    case ServiceCall::kProduce:
      return write(call, in, out);
    default:
      return answer_kafka(call, in, bundle, out);
  }
}

void ServiceCalls::answer_kafka(ServiceCall call, Decoder& in, StageBundle* bundle, Encoder& out) {
  if (call == ServiceCall::kTopics) return write_texts(out, consumers_.topics());
  if (call == ServiceCall::kFetch) return fetch(in, bundle, out);
  const std::string name = read_text(in);  // Of the read, or for kCommit of the group.
  if (call == ServiceCall::kAddRead) {
    const KafkaConsumers::Read read{read_text(in), read_flag(in)};
    return consumers_.add_read(name, read, read_list(in, read_partition));
  }
  const Partition partition = read_partition(in);
  if (call == ServiceCall::kPartitions) {
    out.integer(consumers_.partitions(name, partition.topic));
  } else if (call == ServiceCall::kOffset) {
    const OffsetQuery query{read_enum<OffsetQuery::Kind>(in), read_text(in), in.integer()};
    out.integer(consumers_.offset(name, partition, query));
  } else {
    services_.get<services::Kafka>().commit(name, partition.topic, partition.number, in.integer());
  }
}

/// The reply is why the service refuses the message, or else empty and followed by its place.
void ServiceCalls::write(ServiceCall call, Decoder& in, Encoder& out) try {
  const std::string topic = read_text(in);
  const std::string writer = read_text(in);
  services_.add_sink(topic);
  if (call == ServiceCall::kPublish) {
    services_.get<services::PubSub>().publish(topic, read_message(in), writer);
    out.bytes("");
    return;
  }
  const Message& stored = services_.get<services::Kafka>().produce(topic, read_message(in), writer);
  out.bytes("").numbers(stored.partition.value_or(0), stored.offset.value_or(0), stored.time_us);
} catch (const std::invalid_argument& error) {
  out.bytes(error.what());
}

void ServiceCalls::fetch(Decoder& in, StageBundle* bundle, Encoder& out) {
  const std::string label = read_text(in);
  const Fetch asked{read_partition(in), in.integer(), in.number(), read_flag(in),
                    bundle != nullptr && bundle->draining()};
  const Fetched got = consumers_.fetch(label, asked);
  out.number(got.records.size());
  for (const Fetched::Record& record : got.records) {
    out.numbers(record.message->offset.value_or(0), services_.start_us() + record.message->at_us,
                record.read_at_us);
    write_message(out, *record.message);
  }
  out.numbers(services_.clock_us(), got.caught_up, got.ended, got.exhausted, got.delay_us);
}

}  // namespace lowtide::beam::java
