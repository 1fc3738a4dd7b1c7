package lowtide.junit;

import java.util.function.Function;

/** The sweep of one test. {@code text} is the failure, why it was skipped, or its warnings. */
record Outcome(Kind kind, String text) {
  enum Kind {
    PASSED,
    SKIPPED,
    FAILED,
    /** The command has refused the test, or has itself failed. */
    NOT_SWEPT
  }

  /** Returns if the test has passed. */
  void conclude(Function<String, RuntimeException> skip) {
    switch (kind) {
      case PASSED -> System.out.print(text);
      case SKIPPED -> throw skip.apply(text);
      case FAILED -> {
        // The report says where. This JVM's stack has only JUnit in it.
        AssertionError failure = new AssertionError(text);
        failure.setStackTrace(new StackTraceElement[0]);
        throw failure;
      }
      default -> throw new IllegalStateException(text);
    }
  }
}
