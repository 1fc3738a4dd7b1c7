package lowtide.connectors;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import lowtide.determinism.Surroundings;

/** One of the running job's KafkaIO reads. */
final class KafkaRead {
  /**
   * A partition's latest fetch.
   *
   * @param readAt by offset, the processing time of each record that has not been given one
   * @param caughtUpAt when it found no more than those, or null
   */
  record Fetch(NavigableMap<Long, Long> readAt, Long caughtUpAt) {}

  private static final List<KafkaRead> ALL = new ArrayList<>();

  final String label;
  final Map<String, Fetch> fetches = new HashMap<>();

  /** Whether it is expected to use the stand-in, and not a mock. */
  boolean simulated;

  /** Whether it is an UnboundedSource. */
  boolean legacy;

  boolean logAppendTime;

  /** Whether one call of a DoFn reads it, up to a number of records or for a time. */
  boolean limited;

  long longestReadMicros = Surroundings.FOREVER;

  KafkaRead(String label) {
    this.label = label;
    ALL.add(this);
  }

  static void forget() {
    ALL.clear();
  }

  /** Null unless the step is a part of one. */
  static KafkaRead of(String step) {
    return ALL.stream().filter(it -> it.holds(step)).findFirst().orElse(null);
  }

  static KafkaRead running() {
    return of(Services.transform());
  }

  boolean holds(String step) {
    return step.startsWith(label + "/");
  }
}
