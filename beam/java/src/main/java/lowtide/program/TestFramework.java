package lowtide.program;

import java.util.ArrayList;
import java.util.List;

/** Lists and runs the tests of one framework. */
interface TestFramework {
  /** Each as CLASS#NAME, with those of nested classes. Tests that are disabled are left out. */
  List<String> testsOf(Class<?> type);

  /** Throws what the test has failed with. Returns why it was skipped, or null if it has passed. */
  String run(Class<?> type, String name) throws Throwable;

  /** The one that has tests in this class, or null. Only those on the class path are asked. */
  static TestFramework of(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    List<TestFramework> present = new ArrayList<>();
    if (loader.getResource("org/junit/runner/JUnitCore.class") != null) {
      present.add(new Junit4Tests());
    }
    return present.stream().filter(it -> !it.testsOf(type).isEmpty()).findFirst().orElse(null);
  }
}
