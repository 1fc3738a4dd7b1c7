package lowtide.connectors;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import lowtide.determinism.Determinism;
import lowtide.determinism.Network;
import lowtide.host.Patches;
import lowtide.runner.Session;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.runners.TransformHierarchy;

/**
 * Puts the stand-ins beneath Beam's connectors. The user may have none of them, so this class
 * mentions none of theirs.
 */
public final class Connectors {
  private static final String KAFKA = "org.apache.beam.sdk.io.kafka.";
  private static final String CLIENTS = "org.apache.kafka.clients.";
  private static final String MEMOS =
      "org.apache.beam.sdk.util.MemoizingPerInstantiationSerializableSupplier";
  private static final String EXACTLY_ONCE = KAFKA + "KafkaExactlyOnceSink$ExactlyOnceWriter";

  private static final long MOCK_POLL_MICROS = 200_000;

  private static final String CONSUMER_METHODS =
      "assign assignment beginningOffsets clientInstanceId close commitAsync commitSync committed"
          + " currentLag endOffsets enforceRebalance groupMetadata listTopics metrics"
          + " offsetsForTimes partitionsFor pause paused poll position resume seek seekToBeginning"
          + " seekToEnd subscribe subscription unsubscribe wakeup";
  private static final String PRODUCER_METHODS =
      "abortTransaction beginTransaction clientInstanceId close commitTransaction flush"
          + " initTransactions metrics partitionsFor send sendOffsetsToTransaction";

  /** What takes the place of all the methods of one of a library's objects. */
  interface StandIn {
    Object call(String method, Object[] arguments);
  }

  private static final Map<Object, StandIn> STAND_INS = new WeakHashMap<>();

  private Connectors() {}

  public static void install() {
    replace(CLIENTS + "consumer.KafkaConsumer", CONSUMER_METHODS, it -> StandInConsumer.of(it));
    replace(CLIENTS + "producer.KafkaProducer", PRODUCER_METHODS, it -> StandInProducer.of(it));
    String reader = KAFKA + "KafkaUnboundedReader";
    Patches.add(reader, "start(", (self, arguments) -> LegacyReaders.start(self));
    Patches.add(reader, "consumerPollLoop(", (self, arguments) -> LegacyReaders.pollLoop(self));
    Patches.add(
        reader,
        "finalizeCheckpointMarkAsync(",
        (self, arguments) -> LegacyReaders.finalizeMark(self, arguments[0]));
    Patches.add(
        KAFKA + "TimestampPolicyFactory",
        "withProcessingTime(",
        (self, arguments) -> ArrivalTimePolicy.factory());
    Patches.add(
        KAFKA + "KafkaIO$Read",
        "runnerPrefersLegacyRead(",
        (self, arguments) -> KafkaTransforms.prefersLegacyRead(arguments[0]));
    // It only refuses exactly-once writes on a runner that it does not know.
    Patches.add(KAFKA + "KafkaIO$WriteRecords", "validate(", (self, arguments) -> null);
    // KafkaIO's estimates of backlog would last until the next collection of garbage.
    Patches.add(
        "org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.cache.CacheBuilder",
        "weakValues(",
        (self, arguments) -> isCalledByKafkaIo() ? self : Patches.PROCEED);
    Patches.add(
        CLIENTS + "consumer.MockConsumer", "poll(Ljava/time/", (self, arguments) -> slowMock());
    PubsubClients.install();
    Refusals.install();
    Credentials.install();
  }

  /** A mock's poll takes no time, and the splittable read polls until its time is up. */
  private static Object slowMock() {
    KafkaRead read = KafkaRead.running();
    if (read != null && !read.legacy) {
      Determinism.await(() -> false, MOCK_POLL_MICROS);
    }
    return Patches.PROCEED;
  }

  private static boolean isCalledByKafkaIo() {
    return StackWalker.getInstance()
        .walk(frames -> frames.limit(8).anyMatch(it -> it.getClassName().startsWith(KAFKA)));
  }

  private static void replace(String type, String methods, Function<Object[], StandIn> make) {
    Patches.add(type, "<init>(", (self, arguments) -> STAND_INS.put(self, make.apply(arguments)));
    for (String method : methods.split(" ")) {
      Patches.add(
          type,
          method + "(",
          (self, arguments) ->
              STAND_INS.containsKey(self)
                  ? STAND_INS.get(self).call(method, arguments)
                  : Patches.PROCEED);
    }
  }

  /** Forgets the run before, and watches the network for this one. */
  public static void beginRun(Session session) {
    KafkaRead.forget();
    KafkaGroups.forget();
    PubsubClients.forget();
    Refusals.forget();
    if (Patches.isLoaded(MEMOS)) {
      Members.<Map<?, ?>>get(Members.load(MEMOS), "staticCache").clear();
    }
    if (Patches.isLoaded(EXACTLY_ONCE)) {
      Members.call(Members.get(Members.load(EXACTLY_ONCE), "CACHE_BY_GROUP_ID"), "invalidateAll");
    }
    Network.watch(new NetworkWatcher(session));
  }

  public static void endRun() {
    Network.watch(null);
  }

  /** Tells the stand-ins what the job that is about to start will write, and then read. */
  public static void announce(Pipeline pipeline) {
    List<TransformHierarchy.Node> nodes = new ArrayList<>();
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node node) {
            nodes.add(node);
            return CompositeBehavior.ENTER_TRANSFORM;
          }
        });
    for (TransformHierarchy.Node node : nodes) {
      if (Members.isA(node.getTransform(), KAFKA + "KafkaIO$WriteRecords")) {
        KafkaTransforms.announceWrite(node.getTransform());
      }
      PubsubClients.announceWrite(node.getTransform(), pipeline.getOptions());
    }
    KafkaRead.forget();
    for (TransformHierarchy.Node node : nodes) {
      if (KafkaRead.of(node.getFullName()) == null
          && (Members.isA(node.getTransform(), KAFKA + "KafkaIO$Read")
              || Members.isA(node.getTransform(), KAFKA + "KafkaIO$ReadSourceDescriptors"))) {
        KafkaTransforms.announceRead(node, nodes);
      }
    }
  }
}
