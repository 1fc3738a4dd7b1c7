package lowtide.program;

import java.lang.reflect.Method;
import java.util.List;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;

/** Tells the extension which tests the build has chosen. JUnit's launcher finds it as a service. */
public final class PlannedTests implements TestExecutionListener {
  private static volatile TestPlan plan;

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    plan = started;
  }

  /** The chosen methods of the class that has this unique id. */
  public static List<Method> methodsOf(String classId) {
    TestPlan known = plan;
    if (known == null) {
      return List.of();
    }
    return known.getRoots().stream()
        .flatMap(root -> known.getDescendants(root).stream())
        .filter(test -> test.getParentId().filter(classId::equals).isPresent())
        .flatMap(test -> test.getSource().stream())
        .filter(MethodSource.class::isInstance)
        .map(source -> ((MethodSource) source).getJavaMethod())
        .toList();
  }
}
