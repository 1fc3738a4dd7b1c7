package lowtide.connectors;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import lowtide.host.Patches;
import lowtide.host.Place;
import lowtide.program.NamedRunner;
import lowtide.translation.UserTransforms;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.TimestampPolicyFactory;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;

/** What the stand-in must know of KafkaIO's transforms before their job starts. */
final class KafkaTransforms {
  private static final String KAFKA = "org.apache.beam.sdk.io.kafka.";

  private KafkaTransforms() {}

  /** Beam would decide by the runner's class, which need not be there. */
  static Object prefersLegacyRead(Object options) {
    boolean dataflow =
        NamedRunner.of((PipelineOptions) options).toLowerCase(Locale.ROOT).contains("dataflow");
    return dataflow ? Boolean.FALSE : Patches.PROCEED;
  }

  static void announceWrite(Object write) {
    String topic = Members.call(write, "getTopic");
    if (topic != null
        && (Members.call(write, "getProducerFactoryFn") == null || Services.isOffline())) {
      Services.addSink(topic);
    }
  }

  static void announceRead(TransformHierarchy.Node node, List<TransformHierarchy.Node> all) {
    Object transform = node.getTransform();
    KafkaRead read = new KafkaRead(node.getFullName());
    read.legacy =
        all.stream()
            .anyMatch(
                it ->
                    read.holds(it.getFullName())
                        && Members.isA(
                            it.getTransform(), KAFKA + "KafkaIO$Read$ReadFromKafkaViaUnbounded"));
    read.logAppendTime = usesLogAppendTime(Members.call(transform, "getTimestampPolicyFactory"));
    List<TopicPartition> partitions = List.of();
    boolean endless;
    if (transform instanceof KafkaIO.Read<?, ?> given) {
      partitions = partitionsOf(given);
      read.limited = given.getMaxNumRecords() < Long.MAX_VALUE || given.getMaxReadTime() != null;
      if (given.getMaxReadTime() != null) {
        read.longestReadMicros = TimeUnit.MILLISECONDS.toMicros(given.getMaxReadTime().getMillis());
      }
      endless = !read.limited && given.getStopReadTime() == null;
    } else {
      endless = !Members.<Boolean>call(transform, "isBounded");
    }
    // Only running the user's own factory tells whether it makes a mock. A mock needs no feed.
    read.simulated =
        Members.call(transform, "getConsumerFactoryFn")
                .getClass()
                .getName()
                .startsWith(KAFKA + "KafkaIOUtils")
            || (partitions.isEmpty()
                ? !topics().isEmpty()
                : partitions.stream().anyMatch(it -> isFilled(it.topic())));
    Place place = UserTransforms.placeOf(read.label);
    Out message = Services.Call.ADD_READ.begin().text(read.label);
    message.text(place.line() > 0 ? place.file() + ":" + place.line() + ": " : "");
    Services.ask(
        message
            .flag(endless && read.simulated)
            .list(read.simulated ? partitions : List.of(), KafkaTransforms::write));
  }

  private static boolean isFilled(String topic) {
    Services.Filling filling = Services.fillingOf(topic);
    return filling.fed() || filling.written();
  }

  private static boolean usesLogAppendTime(TimestampPolicyFactory<?, ?> factory) {
    return factory != null
        && factory.getClass().getName().startsWith(TimestampPolicyFactory.class.getName())
        && factory.createTimestampPolicy(new TopicPartition("", 0), Optional.empty())
            instanceof TimestampPolicyFactory.LogAppendTimePolicy;
  }

  /** The number -1 stands for all of a topic's. */
  private static List<TopicPartition> partitionsOf(KafkaIO.Read<?, ?> read) {
    if (read.getTopicPartitions() != null && !read.getTopicPartitions().isEmpty()) {
      return read.getTopicPartitions();
    }
    Pattern pattern = read.getTopicPattern();
    List<String> names =
        pattern != null
            ? topics().stream().filter(pattern.asMatchPredicate()).toList()
            : read.getTopics();
    return names == null
        ? List.of()
        : names.stream().map(it -> new TopicPartition(it, -1)).toList();
  }

  /** Those that have a feed, or that the run writes. */
  static List<String> topics() {
    return Services.ask(Services.Call.TOPICS.begin()).list(In::text);
  }

  static List<PartitionInfo> partitionsOf(String label, String topic) {
    Out message =
        write(Services.Call.PARTITIONS.begin().text(label), new TopicPartition(topic, -1));
    Node[] brokers = {new Node(0, "localhost", 9092)};
    return IntStream.range(0, (int) Services.ask(message).integer())
        .mapToObj(number -> new PartitionInfo(topic, number, brokers[0], brokers, brokers))
        .toList();
  }

  static Out write(Out out, TopicPartition partition) {
    return out.text(partition.topic()).integer(partition.partition());
  }
}
