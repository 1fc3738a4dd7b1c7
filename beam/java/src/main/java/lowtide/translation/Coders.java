package lowtide.translation;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.util.UserCodeException;

/** Runs a coder as a runner does: nested, so that a value must mark its own end. */
public final class Coders {
  private Coders() {}

  @SuppressWarnings("unchecked")
  public static byte[] encode(Coder<?> coder, Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      ((Coder<Object>) coder).encode(value, bytes);
    } catch (IOException e) {
      throw UserCodeException.wrap(e);
    }
    return bytes.toByteArray();
  }

  public static <T> T decode(Coder<T> coder, byte[] bytes) {
    try {
      return coder.decode(new ByteArrayInputStream(bytes));
    } catch (IOException e) {
      throw UserCodeException.wrap(e);
    }
  }
}
