package lowtide.connectors;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import lowtide.determinism.Determinism;
import lowtide.translation.Unsupported;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serializer;

/**
 * What a KafkaProducer does. A record reaches its topic as it is sent, or as its transaction
 * commits. Whoever waits for it meets the call's latency and faults. A retry repeats no record, as
 * the producer is idempotent by default.
 */
final class StandInProducer implements Connectors.StandIn {
  private final Serializer<Object> keys;
  private final Serializer<Object> values;
  private final String transactionalId;
  private final Set<String> topics = new TreeSet<>();
  private int unconfirmed;

  /** What the open transaction will do, or null. */
  private List<Runnable> transaction;

  private StandInProducer(ClientConfig config) {
    keys = config.serializer(true);
    values = config.serializer(false);
    transactionalId = config.text("transactional.id", "");
  }

  static Connectors.StandIn of(Object[] arguments) {
    return new StandInProducer(new ClientConfig(arguments));
  }

  @Override
  @SuppressWarnings("unchecked")
  public Object call(String method, Object[] arguments) {
    switch (method) {
      case "send" -> {
        return send(
            (ProducerRecord<Object, Object>) arguments[0],
            arguments.length > 1 ? (Callback) arguments[1] : null);
      }
      case "partitionsFor" -> {
        return KafkaTransforms.partitionsOf("", (String) arguments[0]);
      }
      case "metrics" -> {
        return Map.of();
      }
      case "flush", "close" -> confirm();
      case "initTransactions" -> KafkaGroups.OWNERS.put(transactionalId, this);
      case "beginTransaction" -> transaction = new ArrayList<>();
      case "abortTransaction" -> transaction = null;
      case "commitTransaction" -> commit();
      case "sendOffsetsToTransaction" -> {
        String group =
            arguments[1] instanceof String id
                ? id
                : ((ConsumerGroupMetadata) arguments[1]).groupId();
        Map<TopicPartition, OffsetAndMetadata> offsets =
            new HashMap<>((Map<TopicPartition, OffsetAndMetadata>) arguments[0]);
        transaction.add(() -> StandInConsumer.store(group, offsets));
      }
      default -> throw new Unsupported("", "the stand-in for Kafka has no KafkaProducer." + method);
    }
    return null;
  }

  private void commit() {
    confirm();
    if (KafkaGroups.OWNERS.get(transactionalId) != this) {
      throw new ProducerFencedException(
          "A newer producer has the transactional id " + transactionalId);
    }
    transaction.forEach(Runnable::run);
    transaction = null;
  }

  private void confirm() {
    if (unconfirmed > 0 && Determinism.current() != null) {
      String resource = String.join(", ", topics);
      int count = unconfirmed;
      topics.clear();
      unconfirmed = 0;
      Services.call(Services.Service.KAFKA, "produce", resource, count, () -> {});
    }
  }

  private Future<RecordMetadata> send(ProducerRecord<Object, Object> record, Callback callback) {
    String topic = record.topic();
    byte[] key = keys.serialize(topic, record.headers(), record.key());
    byte[] data = values.serialize(topic, record.headers(), record.value());
    List<Message.Attribute> headers = new ArrayList<>();
    for (Header header : record.headers()) {
      headers.add(
          new Message.Attribute(
              header.key(), Objects.requireNonNullElse(header.value(), new byte[0])));
    }
    long micros =
        record.timestamp() == null ? 0 : TimeUnit.MILLISECONDS.toMicros(record.timestamp());
    Out message = Services.Call.PRODUCE.begin().text(topic).text(Services.transform());
    new Message(data, key, headers, micros).write(message, record.partition());
    topics.add(topic);
    unconfirmed++;
    Receipt receipt = new Receipt();
    if (transaction == null) {
      receipt.read(topic, Services.ask(message));
    } else {
      receipt.metadata = metadataOf(new TopicPartition(topic, -1), -1, -1);
      transaction.add(
          () -> {
            receipt.read(topic, Services.ask(message));
            if (receipt.refusal != null) {
              throw receipt.refusal;
            }
          });
    }
    if (callback != null) {
      callback.onCompletion(receipt.metadata, receipt.refusal);
    }
    return receipt;
  }

  @SuppressWarnings("deprecation")
  private static RecordMetadata metadataOf(TopicPartition partition, long offset, long time) {
    try {
      return new RecordMetadata(partition, offset, 0, time, -1, -1);
    } catch (NoSuchMethodError beforeKafka3) {
      return new RecordMetadata(partition, offset, 0L, time, (Long) 0L, -1, -1);
    }
  }

  private final class Receipt implements Future<RecordMetadata> {
    private RecordMetadata metadata;
    private KafkaException refusal;

    void read(String topic, In reply) {
      String reason = reply.text();
      refusal = reason.isEmpty() ? null : new KafkaException(reason);
      metadata =
          refusal == null
              ? metadataOf(
                  new TopicPartition(topic, (int) reply.integer()),
                  reply.integer(),
                  reply.integer() / 1000)
              : metadataOf(new TopicPartition(topic, -1), -1, -1);
    }

    @Override
    public RecordMetadata get() throws ExecutionException {
      confirm();
      if (refusal != null) {
        throw new ExecutionException(refusal);
      }
      return metadata;
    }

    @Override
    public RecordMetadata get(long timeout, TimeUnit unit) throws ExecutionException {
      return get();
    }

    @Override
    public boolean isDone() {
      return true;
    }

    @Override
    public boolean cancel(boolean interrupts) {
      return false;
    }

    @Override
    public boolean isCancelled() {
      return false;
    }
  }
}
