package lowtide.connectors;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import lowtide.determinism.Determinism;
import lowtide.determinism.Surroundings;
import lowtide.translation.Unsupported;
import lowtide.wire.Out;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;

/** What a KafkaConsumer does. A group has one member, which gets all the partitions. */
final class StandInConsumer implements Connectors.StandIn {
  /** As OffsetQuery::Kind, in beam/java/native/kafka_consumers.h. */
  private enum Offset {
    LATEST,
    END,
    COMMITTED,
    FOR_TIME
  }

  /** Null if the user's own code has made it. */
  private final KafkaRead read = KafkaRead.running();

  private final String label = read == null ? "" : read.label;
  private final ClientConfig config;
  private final String group;
  private final Fetcher fetcher;
  private final List<TopicPartition> assigned = new ArrayList<>();
  private final Set<String> subscribed = new TreeSet<>();
  private final Set<TopicPartition> paused = new HashSet<>();
  private final Map<Surroundings, Map<TopicPartition, Long>> positionsByBundle =
      new WeakHashMap<>();
  private final Map<TopicPartition, Long> ownPositions = new HashMap<>();
  private boolean woken;

  private StandInConsumer(ClientConfig config) {
    this.config = config;
    group = config.text("group.id", "");
    fetcher = new Fetcher(read, config);
  }

  static Connectors.StandIn of(Object[] arguments) {
    return new StandInConsumer(new ClientConfig(arguments));
  }

  @Override
  @SuppressWarnings("unchecked")
  public Object call(String method, Object[] arguments) {
    Object first = arguments.length == 0 ? null : arguments[0];
    Collection<TopicPartition> given =
        first instanceof Collection<?> it ? (Collection<TopicPartition>) it : List.of();
    switch (method) {
      case "assign", "unsubscribe" -> assign(given);
      case "subscribe" -> subscribe(arguments);
      case "pause" -> paused.addAll(read == null ? given : List.of());
      case "resume" -> paused.removeAll(given);
      case "seek" ->
          positions()
              .put(
                  (TopicPartition) first,
                  arguments[1] instanceof OffsetAndMetadata at ? at.offset() : (Long) arguments[1]);
      case "seekToBeginning" -> orAll(given).forEach(it -> positions().put(it, 0L));
      case "seekToEnd" ->
          orAll(given).forEach(it -> positions().put(it, offset(it, Offset.END, 0)));
      case "commitSync", "commitAsync" -> commit(arguments);
      case "wakeup" -> woken = true;
      case "close" -> autoCommit();
      default -> {
        return answer(method, first, given);
      }
    }
    return null;
  }

  private Object answer(String method, Object first, Collection<TopicPartition> given) {
    return switch (method) {
      case "poll" -> poll(first instanceof Duration span ? span.toMillis() : (Long) first);
      case "position" -> position((TopicPartition) first);
      case "assignment" -> new LinkedHashSet<>(assigned);
      case "subscription" -> new TreeSet<>(subscribed);
      case "paused" -> new HashSet<>(paused);
      case "metrics" -> Map.of();
      case "groupMetadata" -> new ConsumerGroupMetadata(group);
      case "partitionsFor" -> KafkaTransforms.partitionsOf(label, (String) first);
      case "listTopics" ->
          byKey(KafkaTransforms.topics(), it -> KafkaTransforms.partitionsOf("", it));
      case "beginningOffsets" -> byKey(given, it -> 0L);
      case "endOffsets" -> byKey(given, it -> offset(it, Offset.END, 0));
      case "committed" ->
          first instanceof TopicPartition one ? committed(one) : byKey(given, this::committed);
      case "offsetsForTimes" -> offsetsForTimes((Map<?, ?>) first);
      default -> throw new Unsupported("", "the stand-in for Kafka has no KafkaConsumer." + method);
    };
  }

  private static <K, V> Map<K, V> byKey(Collection<K> keys, Function<K, V> value) {
    Map<K, V> map = new LinkedHashMap<>();
    keys.forEach(key -> map.put(key, value.apply(key)));
    return map;
  }

  /** The splittable read shares its consumers within a JVM, and here all workers are in one. */
  private Map<TopicPartition, Long> positions() {
    return read == null || read.legacy
        ? ownPositions
        : positionsByBundle.computeIfAbsent(Determinism.current(), it -> new HashMap<>());
  }

  private Collection<TopicPartition> orAll(Collection<TopicPartition> given) {
    return given.isEmpty() ? assigned : given;
  }

  private void assign(Collection<TopicPartition> partitions) {
    subscribed.clear();
    assigned.clear();
    assigned.addAll(partitions);
    assigned.sort(
        Comparator.comparing(TopicPartition::topic).thenComparing(TopicPartition::partition));
    ownPositions.keySet().retainAll(assigned);
  }

  private void subscribe(Object[] arguments) {
    List<String> topics =
        arguments[0] instanceof Pattern pattern
            ? KafkaTransforms.topics().stream().filter(pattern.asMatchPredicate()).toList()
            : ((Collection<?>) arguments[0]).stream().map(String.class::cast).toList();
    assign(
        topics.stream()
            .flatMap(topic -> KafkaTransforms.partitionsOf(label, topic).stream())
            .map(it -> new TopicPartition(it.topic(), it.partition()))
            .toList());
    subscribed.addAll(topics);
    if (arguments.length > 1) {
      ((ConsumerRebalanceListener) arguments[1]).onPartitionsAssigned(List.copyOf(assigned));
    }
  }

  private long offset(TopicPartition partition, Offset kind, long timeMillis) {
    Out message = KafkaTransforms.write(Services.Call.OFFSET.begin().text(label), partition);
    return Services.ask(
            message
                .number(kind.ordinal())
                .text(group)
                .integer(TimeUnit.MILLISECONDS.toMicros(timeMillis)))
        .integer();
  }

  private Map<?, OffsetAndTimestamp> offsetsForTimes(Map<?, ?> times) {
    return byKey(
        times.keySet(),
        it ->
            new OffsetAndTimestamp(
                offset((TopicPartition) it, Offset.FOR_TIME, (Long) times.get(it)),
                (Long) times.get(it)));
  }

  private OffsetAndMetadata committed(TopicPartition partition) {
    long offset = offset(partition, Offset.COMMITTED, 0);
    return offset < 0
        ? null
        : new OffsetAndMetadata(
            offset, KafkaGroups.METADATA.getOrDefault(group + " " + partition, ""));
  }

  private long position(TopicPartition partition) {
    return positions().computeIfAbsent(partition, this::firstOffset);
  }

  private long firstOffset(TopicPartition partition) {
    OffsetAndMetadata committed = group.isEmpty() ? null : committed(partition);
    if (committed != null) {
      return committed.offset();
    }
    // With "none" too: in production the group has offsets, as the job would not start otherwise.
    return config.text("auto.offset.reset", "").equalsIgnoreCase("earliest")
        ? 0
        : offset(partition, Offset.LATEST, 0);
  }

  private ConsumerRecords<Object, Object> poll(long timeoutMillis) {
    autoCommit();
    List<TopicPartition> active = assigned.stream().filter(it -> !paused.contains(it)).toList();
    active.forEach(this::position);
    ConsumerRecords<Object, Object> records =
        fetcher.poll(
            active, positions(), TimeUnit.MILLISECONDS.toMicros(timeoutMillis), () -> woken);
    if (woken && records.isEmpty()) {
      woken = false;
      throw new WakeupException();
    }
    return records;
  }

  private Map<TopicPartition, OffsetAndMetadata> consumed() {
    return byKey(
        assigned.stream().filter(positions()::containsKey).toList(),
        it -> new OffsetAndMetadata(position(it)));
  }

  private void autoCommit() {
    if (!group.isEmpty()
        && Boolean.parseBoolean(config.text("enable.auto.commit", "true"))
        && Determinism.current() != null) {
      store(group, consumed());
    }
  }

  @SuppressWarnings("unchecked")
  private void commit(Object[] arguments) {
    Map<TopicPartition, OffsetAndMetadata> offsets =
        arguments.length > 0 && arguments[0] instanceof Map<?, ?> given
            ? (Map<TopicPartition, OffsetAndMetadata>) given
            : consumed();
    Services.call(
        Services.Service.KAFKA, "commit", group, offsets.size(), () -> store(group, offsets));
    if (arguments.length > 0
        && arguments[arguments.length - 1] instanceof OffsetCommitCallback callback) {
      callback.onComplete(offsets, null);
    }
  }

  static void store(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
    offsets.forEach(
        (partition, at) -> {
          Services.ask(
              KafkaTransforms.write(Services.Call.COMMIT.begin().text(group), partition)
                  .integer(at.offset()));
          KafkaGroups.METADATA.put(group + " " + partition, at.metadata());
        });
  }
}
