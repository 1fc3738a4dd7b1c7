package lowtide.wire;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;

/** Writes fields as the engine's Encoder does: see engine/model/codec.h. */
public final class Out {
  private byte[] buffer = new byte[64];
  private int size;

  /** Begins a message. */
  public static Out of(FromJvm kind) {
    return new Out().number(kind.ordinal());
  }

  public Out number(long value) {
    reserve(10);
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      buffer[size++] = (byte) (rest | 0x80);
    }
    buffer[size++] = (byte) rest;
    return this;
  }

  public Out integer(long value) {
    return number((value << 1) ^ (value >> 63));
  }

  public Out flag(boolean value) {
    return number(value ? 1 : 0);
  }

  public Out real(double value) {
    return number(Double.doubleToLongBits(value));
  }

  public Out bytes(byte[] value) {
    return number(value.length).fields(value);
  }

  /** Appends what another has written. */
  public Out fields(byte[] value) {
    reserve(value.length);
    System.arraycopy(value, 0, buffer, size, value.length);
    size += value.length;
    return this;
  }

  public Out text(String value) {
    return bytes(value.getBytes(StandardCharsets.UTF_8));
  }

  public <T> Out optional(T value, BiConsumer<Out, ? super T> write) {
    flag(value != null);
    if (value != null) {
      write.accept(this, value);
    }
    return this;
  }

  public <T> Out list(Collection<T> items, BiConsumer<Out, ? super T> write) {
    number(items.size());
    for (T item : items) {
      write.accept(this, item);
    }
    return this;
  }

  public Out blame(Blame blame) {
    return text(blame.transform())
        .text(blame.cause())
        .text(blame.detail())
        .text(blame.file())
        .number(blame.line());
  }

  public Out window(EngineWindow window) {
    if (window.isGlobal()) {
      return number(0);
    }
    return number(1)
        .integer(window.start())
        .integer(window.last() - window.start())
        .bytes(window.tag());
  }

  public Out record(EngineRecord record) {
    EngineRecord.Pane pane = record.pane();
    number(
        EngineRecord.HAS_TIMESTAMP
            | EngineRecord.HAS_WINDOW
            | (pane == null ? 0 : EngineRecord.HAS_PANE));
    bytes(record.key()).bytes(record.value()).integer(record.timestamp()).window(record.window());
    if (pane != null) {
      number(pane.timing() << 2 | (pane.first() ? 2 : 0) | (pane.last() ? 1 : 0));
      integer(pane.index()).integer(pane.nonSpeculativeIndex());
    }
    return this;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(buffer, size);
  }

  private void reserve(int more) {
    if (size + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(size + more, 2 * buffer.length));
    }
  }
}
