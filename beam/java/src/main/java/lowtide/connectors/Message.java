package lowtide.connectors;

import java.util.List;
import lowtide.wire.In;
import lowtide.wire.Out;

/** As the stand-ins' Message. Its data is null for a tombstone, and its time 0 for the present. */
record Message(byte[] data, byte[] key, List<Attribute> attributes, long timeMicros) {
  record Attribute(String name, byte[] value) {}

  static Message read(In in) {
    return new Message(
        in.flag() ? in.bytes() : null,
        in.flag() ? in.bytes() : null,
        in.list(from -> new Attribute(from.text(), from.bytes())),
        in.integer());
  }

  Out write(Out out, Integer partition) {
    out.optional(data, Out::bytes).optional(key, Out::bytes);
    out.list(attributes, (to, it) -> to.text(it.name()).bytes(it.value()));
    return out.integer(timeMicros).optional(partition, (to, it) -> to.integer(it));
  }
}
