package lowtide.program;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import junit.framework.TestCase;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** The tests of JUnit 4. */
final class Junit4Tests implements TestFramework {
  @Override
  public List<String> testsOf(Class<?> type) {
    Set<String> tests = new LinkedHashSet<>();
    if (hasTests(type)) {
      add(Request.aClass(type).getRunner().getDescription(), tests);
    }
    Arrays.stream(type.getClasses())
        .filter(
            inner -> inner.getDeclaringClass() == type && Modifier.isStatic(inner.getModifiers()))
        .sorted(Comparator.comparing(Class::getName))
        .forEach(inner -> tests.addAll(testsOf(inner)));
    return tests.stream().sorted().toList();
  }

  @Override
  public boolean has(Class<?> type, String name) {
    return testsOf(type).contains(type.getName() + "#" + name);
  }

  @Override
  public String run(Class<?> type, String name) throws Throwable {
    String[] skipped = {null};
    JUnitCore core = new JUnitCore();
    core.addListener(
        new RunListener() {
          @Override
          public void testAssumptionFailure(Failure failure) {
            skipped[0] = String.valueOf(failure.getMessage());
          }
        });
    List<Failure> failures = core.run(Request.method(type, name)).getFailures();
    if (!failures.isEmpty()) {
      throw failures.get(0).getException();
    }
    return skipped[0];
  }

  private static boolean hasTests(Class<?> type) {
    boolean runs =
        !Modifier.isAbstract(type.getModifiers()) && !type.isAnnotationPresent(Ignore.class);
    return runs
        && (type.isAnnotationPresent(RunWith.class)
            || TestCase.class.isAssignableFrom(type)
            || Arrays.stream(type.getMethods())
                .anyMatch(method -> method.isAnnotationPresent(Test.class)));
  }

  private static void add(Description test, Set<String> tests) {
    if (test.getMethodName() != null && test.getAnnotation(Ignore.class) == null) {
      tests.add(test.getClassName() + "#" + test.getMethodName());
    }
    test.getChildren().forEach(child -> add(child, tests));
  }
}
