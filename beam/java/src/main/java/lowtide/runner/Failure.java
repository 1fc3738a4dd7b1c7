package lowtide.runner;

import lowtide.host.Place;
import lowtide.host.Stacks;
import org.apache.beam.sdk.util.UserCodeException;

/** An exception in the user's code, as the engine reports it: the same text in every replay. */
record Failure(String transform, Throwable error, boolean assertion) {
  /** Without what Beam has put around it. */
  static Throwable unwrap(Throwable error) {
    Throwable inner = error;
    while (inner instanceof UserCodeException && inner.getCause() != null) {
      inner = inner.getCause();
    }
    return inner;
  }

  String text() {
    return Stacks.describe(error);
  }

  Place place() {
    return Place.of(error);
  }
}
