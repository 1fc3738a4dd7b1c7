package lowtide.wire;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Reads what an {@link Out} or the engine's Encoder has written. */
public final class In {
  private final byte[] buffer;
  private int at;

  public In(byte[] buffer) {
    this.buffer = buffer;
  }

  /** The strings of bytes that were written one after another. */
  public static List<byte[]> split(byte[] joined) {
    List<byte[]> parts = new ArrayList<>();
    for (In in = new In(joined); !in.done(); ) {
      parts.add(in.bytes());
    }
    return parts;
  }

  public boolean done() {
    return at == buffer.length;
  }

  public long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte digit = buffer[at++];
      value |= (digit & 0x7fL) << shift;
      if (digit >= 0) {
        return value;
      }
    }
  }

  public int index() {
    return Math.toIntExact(number());
  }

  public long integer() {
    long value = number();
    return (value >>> 1) ^ -(value & 1);
  }

  public boolean flag() {
    return number() != 0;
  }

  public double real() {
    return Double.longBitsToDouble(number());
  }

  public byte[] bytes() {
    int size = index();
    at += size;
    return Arrays.copyOfRange(buffer, at - size, at);
  }

  public String text() {
    return new String(bytes(), StandardCharsets.UTF_8);
  }

  public <T> List<T> list(Function<In, T> read) {
    List<T> items = new ArrayList<>();
    for (int left = index(); left > 0; left--) {
      items.add(read.apply(this));
    }
    return items;
  }

  public ToJvm kind() {
    return ToJvm.values()[index()];
  }

  public Blame blame() {
    return new Blame(text(), text(), text(), text(), index());
  }

  public EngineWindow window() {
    if (!flag()) {
      return EngineWindow.GLOBAL;
    }
    long start = integer();
    return new EngineWindow(start, start + integer(), bytes());
  }

  public EngineRecord record() {
    int parts = index();
    return new EngineRecord(
        bytes(),
        bytes(),
        (parts & EngineRecord.HAS_TIMESTAMP) != 0 ? integer() : EngineWindow.MINUS_INFINITY,
        (parts & EngineRecord.HAS_WINDOW) != 0 ? window() : EngineWindow.GLOBAL,
        (parts & EngineRecord.HAS_PANE) != 0 ? pane() : null);
  }

  private EngineRecord.Pane pane() {
    int bits = index();
    return new EngineRecord.Pane(bits >> 2, (bits & 2) != 0, (bits & 1) != 0, integer(), integer());
  }
}
