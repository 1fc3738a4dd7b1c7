package lowtide.inspection;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import lowtide.wire.EngineWindow;
import lowtide.wire.FromJvm;
import lowtide.wire.Out;

/**
 * Counts, for one bundle, the records that a stateful DoFn puts in state until it next emits for
 * their key. A counter, a flag, a set, or a bag that each call rewrites does not count.
 */
public final class Buffers {
  /** Of one cell: whether its count starts afresh, and what is added to it. */
  private record Change(boolean reset, int added) {}

  private final Map<ByteBuffer, Change> changes = new LinkedHashMap<>();
  // Of the current call, by the state's name.
  private final Map<String, Integer> added = new LinkedHashMap<>();
  private final Set<String> emptied = new LinkedHashSet<>();
  private final Set<String> read = new LinkedHashSet<>();
  private final Map<String, Integer> lengths = new HashMap<>();

  public void added(String name, Object value) {
    boolean isMark =
        value == null
            || value instanceof Boolean
            || Integer.valueOf(1).equals(value)
            || Long.valueOf(1).equals(value);
    if (!isMark) {
      added.merge(name, 1, Integer::sum);
    }
  }

  public void readList(String name) {
    read.add(name);
  }

  public void cleared(String name) {
    emptied.add(name);
  }

  public void readValue(String name, Object value) {
    lengths.putIfAbsent(name, lengthOf(value));
  }

  /** A list that grows by one is a buffer. One of a fixed length, such as a mean, is not. */
  public void wroteValue(String name, Object value) {
    if (lengths.containsKey(name) && lengthOf(value) == lengths.get(name) + 1) {
      added.put(name, 1);
    } else {
      emptied.add(name);
    }
  }

  /** After an element or a callback. One that {@code usedOutside} may have sent what it read. */
  public void endCall(
      byte[] key, EngineWindow window, List<String> states, boolean emitted, boolean usedOutside) {
    emptied.addAll(emitted ? states : usedOutside ? read : List.of());
    Function<String, ByteBuffer> cell =
        name ->
            ByteBuffer.wrap(
                Out.of(FromJvm.BUFFERED).bytes(key).window(window).text(name).toBytes());
    added.forEach(
        (name, count) ->
            changes.merge(
                cell.apply(name),
                new Change(false, count),
                (old, more) -> new Change(old.reset(), old.added() + count)));
    emptied.forEach(name -> changes.put(cell.apply(name), new Change(true, 0)));
    added.clear();
    emptied.clear();
    read.clear();
    lengths.clear();
  }

  public void handOver(Consumer<Out> bundle, boolean emittedAtFinish) {
    changes.forEach(
        (cell, change) ->
            bundle.accept(
                new Out()
                    .fields(cell.array())
                    .flag(change.reset() || emittedAtFinish)
                    .number(emittedAtFinish ? 0 : change.added())));
  }

  private static int lengthOf(Object value) {
    return value instanceof List<?> list ? list.size() : 0;
  }
}
