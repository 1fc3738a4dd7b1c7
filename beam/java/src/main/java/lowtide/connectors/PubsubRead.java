package lowtide.connectors;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import lowtide.runner.Session;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * As the model's PubSubRead. Like Dataflow, Lowtide puts its own reader in the place of Beam's,
 * whose watermark is a guess and which gives a message twice. The rest of PubsubIO.Read runs.
 */
public record PubsubRead(String name, String idAttribute, String timestampAttribute) {
  /** Null unless the transform is PubsubIO's source, and is to read the stand-in. */
  public static PubsubRead of(Object transform, PipelineOptions options) {
    if (Session.hosted() == null
        || !Members.isA(transform, PubsubClients.PUBSUB + "PubsubUnboundedSource")
        || PubsubClients.usesEmulator(options)) {
      return null;
    }
    Object subscription = Members.call(transform, "getSubscription");
    String name =
        Members.call(
            subscription != null ? subscription : Members.call(transform, "getTopic"), "getPath");
    if (!PubsubClients.isBeams(Members.get(transform, "pubsubFactory"))
        && !Services.fillingOf(name).fed()) {
      return null;
    }
    return new PubsubRead(
        name,
        Objects.requireNonNullElse(Members.call(transform, "getIdAttribute"), ""),
        Objects.requireNonNullElse(Members.call(transform, "getTimestampAttribute"), ""));
  }

  public static void write(Out out, PubsubRead read) {
    out.text(read.name).text(read.idAttribute).text(read.timestampAttribute);
  }

  /** A PubsubMessage, from the value of one of the reader's records: see topic_read.cc. */
  public static Object messageOf(byte[] value) {
    In in = new In(value);
    in.text(); // The topic.
    String id = in.text();
    byte[] data = in.bytes();
    String key = in.text();
    for (int unused = 0; unused < 5; unused++) {
      in.number(); // Two flags, the time, the partition and the offset.
    }
    Map<String, String> attributes = new LinkedHashMap<>();
    while (!in.done()) {
      attributes.put(in.text(), in.text());
    }
    return Members.make(PubsubClients.PUBSUB + "PubsubMessage", data, attributes, id, key);
  }
}
