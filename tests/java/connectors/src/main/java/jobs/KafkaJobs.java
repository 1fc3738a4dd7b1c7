package jobs;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.ProducerRecordCoder;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Assert;
import org.junit.Test;

/** Each uses one more feature of KafkaIO or of Kafka's clients. */
public class KafkaJobs {
  private static final String SPLITTABLE = "--experiments=use_sdf_read";
  private static final Instant START = Instant.parse("2025-03-01T09:00:00Z");
  private static final Map<String, Object> CLIENT =
      Map.of("bootstrap.servers", Jobs.BROKER, "group.id", "billing");

  private static void copy(KafkaIO.Read<String, String> read, String... arguments) {
    Jobs.runInto("out", Jobs.values(Jobs.pipeline(arguments), read));
  }

  private static void countByCreateTime(String... arguments) {
    Jobs.runInto(
        "out",
        Jobs.countEachMinute(
            Jobs.values(
                Jobs.pipeline(arguments), Jobs.read("lopsided").withCreateTime(Duration.ZERO))));
  }

  @Test
  public void emptyPartition() {
    countByCreateTime();
  }

  @Test
  public void splittableEmptyPartition() {
    countByCreateTime(SPLITTABLE);
  }

  @Test
  public void silentTopic() {
    copy(Jobs.read("silent"));
  }

  @Test
  public void pill() {
    copy(Jobs.read("ending"));
  }

  @Test
  public void splittablePill() {
    copy(Jobs.read("ending"), SPLITTABLE);
  }

  @Test
  public void startTime() {
    copy(Jobs.read("words").withStartReadTime(START.plus(Duration.standardSeconds(65))));
  }

  @Test
  public void stopTime() {
    copy(Jobs.read("words").withStopReadTime(START.plus(Duration.standardSeconds(15))), SPLITTABLE);
  }

  @Test
  public void maxRecords() {
    copy(Jobs.read("words").withMaxNumRecords(3));
  }

  @Test
  public void tooFewRecords() {
    copy(Jobs.read("words").withMaxNumRecords(100));
  }

  @Test
  public void maxTime() {
    copy(Jobs.read("words").withMaxReadTime(Duration.standardSeconds(30)));
  }

  @Test
  public void pattern() {
    copy(
        KafkaIO.<String, String>read()
            .withBootstrapServers(Jobs.BROKER)
            .withTopicPattern("wor.*")
            .withKeyDeserializer(StringDeserializer.class)
            .withValueDeserializer(StringDeserializer.class));
  }

  private static void commitAll(String... arguments) {
    copy(Jobs.read("words").withConsumerConfigUpdates(CLIENT).commitOffsetsInFinalize(), arguments);
    Set<TopicPartition> both =
        Set.of(new TopicPartition("words", 0), new TopicPartition("words", 1));
    try (Consumer<String, String> consumer = consumer()) {
      Assert.assertEquals(
          6, consumer.committed(both).values().stream().mapToLong(it -> it.offset()).sum());
    }
  }

  private static Consumer<String, String> consumer() {
    return new KafkaConsumer<>(CLIENT, new StringDeserializer(), new StringDeserializer());
  }

  @Test
  public void commits() {
    commitAll();
  }

  @Test
  public void splittableCommits() {
    commitAll(SPLITTABLE);
  }

  @Test
  public void records() {
    Pipeline pipeline = Jobs.pipeline();
    pipeline
        .apply(KafkaIO.readBytes().withBootstrapServers(Jobs.BROKER).withTopic("ending"))
        .apply(
            MapElements.into(new TypeDescriptor<ProducerRecord<String, String>>() {})
                .via(
                    (KafkaRecord<byte[], byte[]> it) ->
                        new ProducerRecord<>(
                            "out",
                            null,
                            "at " + it.getOffset(),
                            new String(it.getKV().getValue(), StandardCharsets.UTF_8),
                            it.getHeaders())))
        .setCoder(ProducerRecordCoder.of(StringUtf8Coder.of(), StringUtf8Coder.of()))
        .apply(
            KafkaIO.<String, String>writeRecords()
                .withBootstrapServers(Jobs.BROKER)
                .withKeySerializer(StringSerializer.class)
                .withValueSerializer(StringSerializer.class));
    pipeline.run().waitUntilFinish();
  }

  @Test
  public void exactlyOnce() {
    Pipeline pipeline = Jobs.pipeline();
    pipeline
        .apply(Jobs.read("words").withoutMetadata())
        .apply(Jobs.write("out").withEOS(1, "sink"));
    pipeline.run().waitUntilFinish();
  }

  @Test
  public void ownClients() {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(CLIENT, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>("own", "hello"));
    }
    copy(Jobs.read("own").withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest")));
    try (Consumer<String, String> consumer = consumer()) {
      consumer.subscribe(List.of("out"));
      consumer.seekToBeginning(List.of());
      Assert.assertEquals(
          "hello", consumer.poll(java.time.Duration.ofSeconds(1)).iterator().next().value());
    }
  }

  private static final MockProducer<String, String> MOCK =
      new MockProducer<>(true, new StringSerializer(), new StringSerializer()) {
        @Override
        public void close() {}
      };

  private static Consumer<byte[], byte[]> mockConsumer(Map<String, Object> config) {
    TopicPartition partition = new TopicPartition("mocked", 0);
    MockConsumer<byte[], byte[]> mock =
        new MockConsumer<>(OffsetResetStrategy.EARLIEST) {
          @Override
          public org.apache.kafka.clients.consumer.ConsumerRecords<byte[], byte[]> poll(
              java.time.Duration timeout) {
            if (position(partition) == 0) {
              addRecord(new ConsumerRecord<>("mocked", 0, 0, new byte[0], new byte[] {'m'}));
            }
            return super.poll(timeout);
          }
        };
    mock.updatePartitions("mocked", List.of(new PartitionInfo("mocked", 0, null, null, null)));
    mock.updateBeginningOffsets(Map.of(partition, 0L));
    mock.updateEndOffsets(Map.of(partition, 1L));
    return mock;
  }

  @Test
  public void mocks() {
    Pipeline pipeline = Jobs.pipeline();
    Jobs.values(
            pipeline,
            Jobs.read("mocked").withConsumerFactoryFn(KafkaJobs::mockConsumer).withMaxNumRecords(1))
        .apply(Jobs.write("out").withProducerFactoryFn(config -> MOCK).values());
    pipeline.run().waitUntilFinish();
    Assert.assertEquals("m", MOCK.history().get(0).value());
  }
}
