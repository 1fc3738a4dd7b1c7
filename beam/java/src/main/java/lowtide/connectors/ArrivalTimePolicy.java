package lowtide.connectors;

import java.util.Optional;
import lowtide.determinism.Determinism;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.TimestampPolicy;
import org.apache.beam.sdk.io.kafka.TimestampPolicyFactory;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.kafka.common.TopicPartition;
import org.joda.time.Instant;

/**
 * KafkaIO's processing-time policy, but a record that is read soon has its arrival as its time. So
 * it falls in the same window in most runs, which can then be compared.
 */
final class ArrivalTimePolicy<K, V> extends TimestampPolicy<K, V> {
  private final String partition;
  private long watermark;

  private ArrivalTimePolicy(TopicPartition partition, Optional<Instant> previous) {
    this.partition = partition.toString();
    watermark = previous.orElse(BoundedWindow.TIMESTAMP_MIN_VALUE).getMillis();
  }

  private record Factory<K, V>() implements TimestampPolicyFactory<K, V> {
    @Override
    public TimestampPolicy<K, V> createTimestampPolicy(
        TopicPartition partition, Optional<Instant> previous) {
      KafkaRead read = KafkaRead.running();
      return read != null && read.simulated
          ? new ArrivalTimePolicy<>(partition, previous)
          : new ProcessingTimePolicy<>();
    }
  }

  static Object factory() {
    return new Factory<>();
  }

  private KafkaRead.Fetch latestFetch() {
    KafkaRead read = KafkaRead.running();
    return read == null ? null : read.fetches.get(partition);
  }

  @Override
  public Instant getTimestampForRecord(PartitionContext context, KafkaRecord<K, V> record) {
    Determinism.current().mayDiffer("it stamps records with the time at which it reads them");
    KafkaRead.Fetch fetch = latestFetch();
    Long readAt = fetch == null ? null : fetch.readAt().remove(record.getOffset());
    watermark = Math.max(watermark, readAt == null ? Instant.now().getMillis() : readAt);
    return new Instant(watermark);
  }

  @Override
  public Instant getWatermark(PartitionContext context) {
    KafkaRead.Fetch fetch = latestFetch();
    if (fetch != null && fetch.readAt().isEmpty() && fetch.caughtUpAt() != null) {
      watermark = Math.max(watermark, fetch.caughtUpAt());
    }
    return new Instant(watermark);
  }
}
