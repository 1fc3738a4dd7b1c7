package lowtide.runner;

import org.apache.beam.sdk.values.WindowedValue;

/** What one step does in one instance of its stage. */
interface Operation {
  default void setUp() {}

  default void startBundle() {}

  void process(WindowedValue<?> element);

  default void finishBundle() {}

  default void tearDown() {}
}
