package lowtide.program;

import java.util.ArrayList;
import java.util.List;

/** Lists and runs the tests of one framework. */
interface TestFramework {
  String JUPITER_ENGINE = "org/junit/jupiter/engine/JupiterTestEngine.class";

  /** Each as CLASS#NAME, with those of nested classes. Tests that are disabled are left out. */
  List<String> testsOf(Class<?> type);

  /** Whether the test is this framework's, and not that of another which the class also uses. */
  boolean has(Class<?> type, String name);

  /** Throws what the test has failed with. Returns why it was skipped, or null if it has passed. */
  String run(Class<?> type, String name) throws Throwable;

  /** Those on the class path. */
  static List<TestFramework> present(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    List<TestFramework> present = new ArrayList<>();
    if (loader.getResource("org/junit/runner/JUnitCore.class") != null) {
      present.add(new Junit4Tests());
    }
    if (loader.getResource(JUPITER_ENGINE) != null) {
      present.add(new JupiterTests());
    }
    return present;
  }

  /** Null if the class has no such test. */
  static TestFramework of(Class<?> type, String name) {
    return present(type).stream().filter(it -> it.has(type, name)).findFirst().orElse(null);
  }
}
