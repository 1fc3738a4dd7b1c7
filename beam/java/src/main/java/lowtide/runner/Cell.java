package lowtide.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import lowtide.translation.Coders;
import lowtide.wire.EngineWindow;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.beam.sdk.coders.Coder;

/**
 * One state of one key and window, as the model keeps it: a bag, an ordered list or a multimap of
 * encoded values. See beam/model/state_kinds.h.
 */
record Cell(StepContext context, byte[] key, EngineWindow window, String name) {
  <T> List<T> read(Coder<T> coder) {
    return values(coder, begin(FromJvm.READ_STATE));
  }

  boolean isEmpty() {
    return context.attempt().call(begin(FromJvm.READ_STATE)).bytes().length == 0;
  }

  void append(Coder<?> coder, Object value) {
    context.attempt().tell(begin(FromJvm.APPEND_STATE).bytes(framed(coder, value)));
  }

  /** It is encoded before the old value goes, as that may fail. */
  void replace(Coder<?> coder, Object value) {
    byte[] bytes = framed(coder, value);
    clear();
    context.attempt().tell(begin(FromJvm.APPEND_STATE).bytes(bytes));
  }

  void clear() {
    context.attempt().tell(begin(FromJvm.CLEAR_STATE));
  }

  void addOrdered(long sortKey, Coder<?> coder, Object value) {
    context.attempt().tell(begin(FromJvm.ADD_ORDERED).integer(sortKey).bytes(framed(coder, value)));
  }

  <T> List<T> readOrdered(long start, long end, Coder<T> coder) {
    return values(coder, begin(FromJvm.READ_ORDERED).integer(start).integer(end));
  }

  void clearOrdered(long start, long end) {
    context.attempt().tell(begin(FromJvm.CLEAR_ORDERED).integer(start).integer(end));
  }

  void put(byte[] mapKey, Coder<?> coder, Object value) {
    context
        .attempt()
        .tell(begin(FromJvm.PUT_IN_MULTIMAP).bytes(mapKey).bytes(framed(coder, value)));
  }

  <T> List<T> get(byte[] mapKey, Coder<T> coder) {
    return values(coder, begin(FromJvm.READ_MULTIMAP).bytes(mapKey));
  }

  List<byte[]> keys() {
    return context.attempt().call(begin(FromJvm.MULTIMAP_KEYS)).list(In::bytes);
  }

  void remove(byte[] mapKey) {
    context.attempt().tell(begin(FromJvm.REMOVE_FROM_MULTIMAP).bytes(mapKey));
  }

  private Out begin(FromJvm kind) {
    return Out.of(kind).bytes(key).window(window).text(name);
  }

  /** With its length, as a coder may write nothing at all. */
  private static byte[] framed(Coder<?> coder, Object value) {
    return new Out().bytes(Coders.encode(coder, value)).toBytes();
  }

  private <T> List<T> values(Coder<T> coder, Out request) {
    List<T> values = new ArrayList<>();
    In.split(context.attempt().call(request).bytes())
        .forEach(bytes -> values.add(Coders.decode(coder, bytes)));
    return Collections.unmodifiableList(values);
  }
}
