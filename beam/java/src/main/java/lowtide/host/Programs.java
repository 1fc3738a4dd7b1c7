package lowtide.host;

import java.util.List;
import lowtide.wire.Link;
import lowtide.wire.RunRequest;

/** The part of the host that knows Beam and JUnit, and so lives in the libraries' class loader. */
public interface Programs {
  /** The names of the class's tests, or only of those of {@code method}. Empty if it has none. */
  List<String> testsOf(Class<?> type, String method);

  /** Makes one run. Returns whether this JVM is fit for another. */
  boolean run(RunRequest request, Class<?> type, String method, Link link);
}
