package lowtide.connectors;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import lowtide.determinism.Determinism;
import lowtide.determinism.Surroundings;
import lowtide.runner.Attempt;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Deserializer;

/** A consumer's polls. */
final class Fetcher {
  private static final long RETRY_MICROS = 1_000_000;

  /** Null for a consumer of the user's own. */
  private final KafkaRead read;

  private final Deserializer<Object> keys;
  private final Deserializer<Object> values;
  private final int mostRecords;
  private long deadlineMicros = -1;

  /** The bundle that last got records, and its clock then if there were no more. */
  private Surroundings lastTaker;

  private long caughtUpMicros = -1;
  private Pause pause;

  /** What follows a fetch that has found nothing. See Fetched, in kafka_consumers.h. */
  private record Pause(boolean ended, boolean exhausted, long micros) {
    Pause and(Pause other) {
      return new Pause(
          ended && other.ended, exhausted && other.exhausted, Math.min(micros, other.micros));
    }
  }

  Fetcher(KafkaRead read, ClientConfig config) {
    this.read = read;
    keys = config.deserializer(true);
    values = config.deserializer(false);
    mostRecords = Integer.parseInt(config.text("max.poll.records", "500"));
  }

  /** It moves the positions past what it returns. */
  ConsumerRecords<Object, Object> poll(
      List<TopicPartition> partitions,
      Map<TopicPartition, Long> positions,
      long timeoutMicros,
      BooleanSupplier woken) {
    Surroundings actor = Determinism.current();
    if (deadlineMicros < 0 || read == null) {
      long span = read == null ? timeoutMicros : read.longestReadMicros;
      deadlineMicros = actor.nowMicros() + Math.min(span, Surroundings.FOREVER - actor.nowMicros());
    }
    boolean resumes = read != null && !read.limited;
    do {
      if (actor != lastTaker || actor.nowMicros() != caughtUpMicros || read == null) {
        Map<TopicPartition, List<ConsumerRecord<Object, Object>>> records =
            fetch(partitions, positions);
        if (!records.isEmpty()) {
          return new ConsumerRecords<>(records);
        }
      }
      if (resumes) {
        // Waiting here would cost a bundle every few seconds, however long the silence.
        ((Attempt) actor)
            .advise(
                new Attempt.Advice(pause.ended(), pause.micros(), describe(partitions, positions)));
      } else if (read != null && pause.exhausted() && deadlineMicros == Surroundings.FOREVER) {
        waitForEver(actor, describe(partitions, positions));
      } else {
        long left =
            deadlineMicros == Surroundings.FOREVER
                ? deadlineMicros
                : deadlineMicros - actor.nowMicros();
        Determinism.await(
            woken, read != null && pause.exhausted() ? left : Math.min(left, pause.micros()));
      }
    } while (!resumes && !woken.getAsBoolean() && actor.nowMicros() < deadlineMicros);
    return ConsumerRecords.empty();
  }

  private static void waitForEver(Surroundings actor, String position) {
    Determinism.outside(
        () -> {
          actor.blocked(
              "it waits for more records than there are, at " + position,
              new Throwable().getStackTrace());
          actor.park(Surroundings.FOREVER);
          return null;
        });
  }

  private static String describe(
      List<TopicPartition> partitions, Map<TopicPartition, Long> positions) {
    return partitions.stream()
        .map(
            it ->
                it.topic()
                    + ", partition "
                    + it.partition()
                    + ", "
                    + (positions.get(it) == 0
                        ? "which has had no record"
                        : "offset " + positions.get(it)))
        .collect(Collectors.joining("; "));
  }

  private Map<TopicPartition, List<ConsumerRecord<Object, Object>>> fetch(
      List<TopicPartition> partitions, Map<TopicPartition, Long> positions) {
    Map<TopicPartition, List<ConsumerRecord<Object, Object>>> records = new LinkedHashMap<>();
    String topics =
        partitions.stream().map(TopicPartition::topic).distinct().collect(Collectors.joining(", "));
    boolean succeeds = Services.attempt(Services.Service.KAFKA, "fetch", topics, 0).succeeds();
    Surroundings actor = Determinism.current();
    pause =
        succeeds
            ? new Pause(true, true, Surroundings.FOREVER)
            : new Pause(false, false, RETRY_MICROS);
    boolean caughtUp = succeeds;
    for (TopicPartition partition : partitions) {
      List<ConsumerRecord<Object, Object>> taken = new ArrayList<>();
      KafkaRead.Fetch fetch =
          succeeds
              ? fetch(partition, positions.get(partition), taken)
              : new KafkaRead.Fetch(new TreeMap<>(), null);
      caughtUp &= fetch.caughtUpAt() != null;
      if (read != null) {
        read.fetches.put(partition.toString(), fetch);
      }
      if (!taken.isEmpty()) {
        records.put(partition, taken);
        positions.put(partition, taken.get(taken.size() - 1).offset() + 1);
      }
    }
    lastTaker = records.isEmpty() ? lastTaker : actor;
    caughtUpMicros = caughtUp && !records.isEmpty() ? actor.nowMicros() : -1;
    return records;
  }

  private KafkaRead.Fetch fetch(
      TopicPartition partition, long from, List<ConsumerRecord<Object, Object>> into) {
    Surroundings actor = Determinism.current();
    boolean quiet = actor instanceof Attempt attempt && !attempt.hasEmitted();
    Out message =
        KafkaTransforms.write(
            Services.Call.FETCH.begin().text(read == null ? "" : read.label), partition);
    In reply = Services.ask(message.integer(from).number(mostRecords).flag(quiet));
    NavigableMap<Long, Long> readAt = new TreeMap<>();
    for (int left = reply.index(); left > 0; left--) {
      long offset = reply.integer();
      long arrivedMicros = reply.integer();
      readAt.put(offset, reply.integer() / 1000);
      into.add(recordOf(partition, offset, arrivedMicros, Message.read(reply)));
    }
    long nowMillis = reply.integer() / 1000;
    boolean caughtUp = reply.flag();
    pause = pause.and(new Pause(reply.flag(), reply.flag(), reply.integer()));
    if (!into.isEmpty() && Services.fillingOf(partition.topic()).written()) {
      actor.mayDiffer("it reads what the program itself writes at least once");
    }
    return new KafkaRead.Fetch(readAt, caughtUp ? nowMillis : null);
  }

  @SuppressWarnings("deprecation")
  private ConsumerRecord<Object, Object> recordOf(
      TopicPartition partition, long offset, long arrivedMicros, Message message) {
    String topic = partition.topic();
    RecordHeaders headers = new RecordHeaders();
    message.attributes().forEach(it -> headers.add(it.name(), it.value()));
    Object key = message.key() == null ? null : keys.deserialize(topic, headers, message.key());
    Object value =
        message.data() == null ? null : values.deserialize(topic, headers, message.data());
    boolean appended = read != null && read.logAppendTime;
    long time = (appended ? arrivedMicros : message.timeMicros()) / 1000;
    TimestampType type = appended ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME;
    int number = partition.partition();
    int keySize = message.key() == null ? -1 : message.key().length;
    int size = message.data() == null ? -1 : message.data().length;
    try {
      return new ConsumerRecord<>(
          topic, number, offset, time, type, keySize, size, key, value, headers, Optional.empty());
    } catch (NoSuchMethodError beforeKafka3) {
      return new ConsumerRecord<>(
          topic, number, offset, time, type, (Long) 0L, keySize, size, key, value, headers);
    }
  }
}
