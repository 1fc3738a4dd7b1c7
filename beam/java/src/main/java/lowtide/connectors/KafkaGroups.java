package lowtide.connectors;

import java.util.HashMap;
import java.util.Map;

/** What a broker keeps of consumer groups and transactions, besides the stand-in's offsets. */
final class KafkaGroups {
  /** By group and partition. */
  static final Map<String, String> METADATA = new HashMap<>();

  /** By transactional id: the only producer that may use it. */
  static final Map<String, Object> OWNERS = new HashMap<>();

  private KafkaGroups() {}

  static void forget() {
    METADATA.clear();
    OWNERS.clear();
  }
}
