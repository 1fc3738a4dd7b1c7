package lowtide.connectors;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import lowtide.host.Patches;
import lowtide.runner.Session;
import lowtide.translation.Unsupported;
import lowtide.wire.Out;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.ValueProvider;

/** Puts the stand-in beneath PubsubIO's writes. Its client is Beam's own, with no transport. */
final class PubsubClients {
  static final String PUBSUB = "org.apache.beam.sdk.io.gcp.pubsub.";

  private static final String CLIENT = PUBSUB + "PubsubJsonClient";

  /** By the id that Beam has drawn for a message: one that is the same in every run. */
  private static final Map<String, String> IDS = new HashMap<>();

  private static final Map<String, Integer> EQUAL_MESSAGES = new HashMap<>();

  private PubsubClients() {}

  static void install() {
    for (String client : List.of("PubsubJsonClient", "PubsubGrpcClient")) {
      Patches.add(
          PUBSUB + client + "$" + client + "Factory",
          "newClient(",
          (self, arguments) ->
              usesEmulator((PipelineOptions) arguments[2])
                  ? Patches.PROCEED
                  : Members.make(CLIENT, arguments[0], arguments[1], null));
    }
    patch("publish", (self, arguments) -> publish(self, arguments[0], (List<?>) arguments[1]));
    patch("isTopicExists", (self, arguments) -> true);
    for (String method :
        "createTopic deleteTopic createSubscription deleteSubscription".split(" ")) {
      patch(method, (self, arguments) -> null);
    }
    for (String method :
        "pull acknowledge ackDeadlineSeconds listTopics listSubscriptions getSchemaPath getSchema"
            .split(" ")) {
      patch(
          method,
          (self, arguments) -> {
            throw Session.hosted()
                .refuse(
                    new Unsupported(
                        Services.transform(),
                        "the stand-in for Pub/Sub has no PubsubClient."
                            + method
                            + ". A read with a client factory of your own needs a feed"));
          });
    }
  }

  private static void patch(String method, Patches.Patch patch) {
    Patches.add(
        CLIENT,
        method + "(",
        (self, arguments) ->
            Members.get(self, "pubsub") == null ? patch.call(self, arguments) : Patches.PROCEED);
  }

  static void forget() {
    IDS.clear();
    EQUAL_MESSAGES.clear();
  }

  /** A program that has been given an emulator keeps it, unless it is offline. */
  static boolean usesEmulator(PipelineOptions options) {
    Object own =
        options.as(Members.load(PUBSUB + "PubsubOptions").asSubclass(PipelineOptions.class));
    return !Services.isOffline()
        && !Members.<String>call(own, "getPubsubRootUrl").contains("googleapis.com");
  }

  static boolean isBeams(Object factory) {
    return factory.getClass().getName().matches(".*\\$Pubsub(Json|Grpc)ClientFactory");
  }

  static void announceWrite(Object transform, PipelineOptions options) {
    if (Members.isA(transform, PUBSUB + "PubsubIO$Write")
        && Members.call(transform, "getTopicProvider") instanceof ValueProvider<?> topic
        && topic.isAccessible()
        && isBeams(Members.call(transform, "getPubsubClientFactory"))
        && !usesEmulator(options)) {
      Services.addSink(Members.call(topic.get(), "asPath"));
    }
  }

  private static int publish(Object client, Object path, List<?> outgoing) throws IOException {
    String topic = Members.call(path, "getPath");
    if (!Services.isOffline()) {
      Session.hosted().note(topic + " is a stand-in: nothing was really published");
    }
    List<Message> messages = outgoing.stream().map(it -> messageOf(client, it)).toList();
    List<String> refusals = new ArrayList<>();
    Services.call(
        Services.Service.PUBSUB,
        "publish",
        topic,
        messages.size(),
        () -> {
          for (Message message : messages) {
            Out request = Services.Call.PUBLISH.begin().text(topic).text(Services.transform());
            refusals.add(Services.ask(message.write(request, null)).text());
          }
        });
    refusals.removeIf(String::isEmpty);
    if (!refusals.isEmpty()) {
      throw new IOException("Pub/Sub refused a message for " + topic + ": " + refusals.get(0));
    }
    return messages.size();
  }

  private static Message messageOf(Object client, Object outgoing) {
    Object proto = Members.call(outgoing, "getMessage");
    byte[] data = Members.call(Members.call(proto, "getData"), "toByteArray");
    String key = Members.call(proto, "getOrderingKey");
    Map<String, String> attributes = Members.call(client, "getMessageAttributes", outgoing);
    String idAttribute = Members.get(client, "idAttribute");
    if (idAttribute != null && Members.call(outgoing, "recordId") instanceof String drawn) {
      attributes.remove(idAttribute);
      String content = Arrays.hashCode(data) + " " + attributes;
      attributes.put(idAttribute, IDS.computeIfAbsent(drawn, unused -> nextId(content)));
    }
    List<Message.Attribute> pairs = new ArrayList<>();
    attributes.forEach((name, value) -> pairs.add(new Message.Attribute(name, bytesOf(value))));
    return new Message(data, key.isEmpty() ? null : bytesOf(key), pairs, 0);
  }

  private static String nextId(String content) {
    int count = EQUAL_MESSAGES.merge(content, 1, Integer::sum);
    return UUID.nameUUIDFromBytes(bytesOf(count + " " + content)).toString();
  }

  private static byte[] bytesOf(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
