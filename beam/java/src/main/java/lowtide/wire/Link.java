package lowtide.wire;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Messages to and from the process that holds the simulation: see beam/java/native/protocol.h. */
public final class Link {
  public static final int PROTOCOL_VERSION = 1;
  private static final int MOST_HELD_BYTES = 1 << 16;

  /** That process has ended. */
  public static final class Closed extends Error {
    private static final long serialVersionUID = 1L;

    Closed(IOException cause) {
      super("Lowtide's simulation has ended", cause);
    }
  }

  private final DataInputStream input;
  private final OutputStream output;
  private final ByteArrayOutputStream held = new ByteArrayOutputStream();
  private volatile long turns;
  private volatile boolean waiting;

  /** Neither stream may be one that an interrupt closes. */
  public Link(InputStream input, OutputStream output) {
    this.input = new DataInputStream(new BufferedInputStream(input, MOST_HELD_BYTES));
    this.output = output;
  }

  /** Sends it with the next message that cannot wait. */
  public synchronized void tell(Out message) {
    byte[] bytes = message.toBytes();
    held.writeBytes(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(bytes.length).array());
    held.writeBytes(bytes);
    if (held.size() > MOST_HELD_BYTES) {
      flush();
    }
  }

  public synchronized void send(Out message) {
    tell(message);
    flush();
  }

  /** Returns the fields of the reply. */
  public In call(Out message) {
    send(message);
    In reply = read();
    if (reply.kind() != ToJvm.REPLY) {
      throw new IllegalStateException("a request came in place of a reply");
    }
    return reply;
  }

  /** Waits for a request, or for the reply to a call during which requests may come. */
  public In receive() {
    waiting = true;
    try {
      return read();
    } finally {
      turns++;
      waiting = false;
    }
  }

  /** It changes whenever the simulation has had a turn, and is -1 during one. */
  public long turn() {
    return waiting ? -1 : turns;
  }

  private In read() {
    try {
      byte[] message = new byte[Integer.reverseBytes(input.readInt())];
      input.readFully(message);
      return new In(message);
    } catch (IOException e) {
      throw new Closed(e);
    }
  }

  private void flush() {
    try {
      held.writeTo(output);
      output.flush();
      held.reset();
    } catch (IOException e) {
      throw new Closed(e);
    }
  }
}
