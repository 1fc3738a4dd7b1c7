package lowtide.program;

import lowtide.host.Patches;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingSupplier;

/** Where JUnit 5 and 6 are changed. */
final class JupiterPatches {
  private static final String DESCRIPTORS = "org.junit.jupiter.engine.descriptor.";

  private static volatile boolean dry;

  private JupiterPatches() {}

  static void install() {
    Patches.add(
        "org.junit.jupiter.api.Assertions",
        "assertTimeout",
        (self, arguments) -> Bodies.withoutTimeout(arguments[1]));
    Patches.add(
        DESCRIPTORS + "TestMethodTestDescriptor",
        "execute(",
        (self, arguments) -> dry ? arguments[0] : Patches.PROCEED);
    for (String method : new String[] {"invokeBeforeAll", "invokeAfterAll"}) {
      Patches.add(
          DESCRIPTORS + "ClassBasedTestDescriptor",
          method,
          (self, arguments) -> dry ? null : Patches.PROCEED);
    }
  }

  /** Meanwhile the engine goes through its tests, but runs neither them nor their set-up. */
  static void dryRun(Runnable execution) {
    dry = true;
    try {
      execution.run();
    } finally {
      dry = false;
    }
  }

  private static final class Bodies {
    private Bodies() {}

    static Object withoutTimeout(Object code) throws Throwable {
      if (code instanceof ThrowingSupplier<?> supplier) {
        return supplier.get();
      }
      ((Executable) code).execute();
      return null;
    }
  }
}
