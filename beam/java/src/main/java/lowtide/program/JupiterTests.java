package lowtide.program;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectUniqueId;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.TestTemplate;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** The tests of JUnit 5 and 6. Methods of one name count as one test. */
final class JupiterTests implements TestFramework {
  /** {@code classes} are those that it is nested in, from the outermost. */
  private record TestMethod(UniqueId id, List<Class<?>> classes, Method method) {
    String name() {
      return JupiterNames.ofMethod(classes, method.getName());
    }

    boolean isDisabled() {
      return AnnotationSupport.isAnnotated(method, Disabled.class)
          || classes.stream().anyMatch(it -> AnnotationSupport.isAnnotated(it, Disabled.class));
    }

    /** Cases that the user's code supplies may depend on set-up, which listing does not run. */
    boolean hasCasesToList() {
      boolean fromCode =
          Arrays.stream(method.getAnnotations())
              .anyMatch(
                  it ->
                      it.annotationType().getName().matches(".*(Method|Field|Arguments)Sources?"));
      return AnnotationSupport.isAnnotated(method, TestTemplate.class)
          && !(fromCode && classes.stream().anyMatch(TestMethod::hasSetUp));
    }

    private static boolean hasSetUp(Class<?> type) {
      return !AnnotationSupport.findAnnotatedMethods(
              type, BeforeAll.class, HierarchyTraversalMode.TOP_DOWN)
          .isEmpty();
    }
  }

  @Override
  public List<String> testsOf(Class<?> type) {
    JupiterEngine engine = new JupiterEngine(type.getClassLoader());
    List<TestMethod> methods =
        withStaticClasses(type)
            .flatMap(each -> methodsOf(engine, each).stream())
            .filter(it -> !it.isDisabled())
            .sorted(Comparator.comparing(TestMethod::name))
            .toList();
    Set<String> tests = new LinkedHashSet<>();
    for (TestMethod method : methods) {
      boolean overloaded =
          methods.stream().filter(it -> it.name().equals(method.name())).count() > 1;
      List<String> cases =
          method.hasCasesToList() && !overloaded ? casesOf(engine, method) : List.of("");
      cases.forEach(each -> tests.add(method.name() + each));
    }
    return List.copyOf(tests);
  }

  @Override
  public boolean has(Class<?> type, String name) {
    return !idsOf(new JupiterEngine(type.getClassLoader()), type, name).isEmpty();
  }

  @Override
  public String run(Class<?> type, String name) throws Throwable {
    JupiterEngine engine = new JupiterEngine(type.getClassLoader());
    Results results = new Results();
    engine.execute(
        idsOf(engine, type, name).stream().map(id -> selectUniqueId(id)).toList(), results);
    if (results.failure != null) {
      throw results.failure;
    }
    return results.passed ? null : results.skipped;
  }

  private static Stream<Class<?>> withStaticClasses(Class<?> type) {
    return Stream.concat(
        Stream.of(type),
        Arrays.stream(type.getDeclaredClasses())
            .filter(inner -> Modifier.isStatic(inner.getModifiers()))
            .flatMap(JupiterTests::withStaticClasses));
  }

  private static List<UniqueId> idsOf(JupiterEngine engine, Class<?> type, String name) {
    String[] parts = name.split("[\\[\\]]");
    return methodsOf(engine, type).stream()
        .filter(it -> it.name().equals(type.getName() + "#" + parts[0]))
        .map(
            it ->
                parts.length == 1
                    ? it.id()
                    : it.id().append(JupiterNames.CASE_SEGMENT, "#" + parts[1]))
        .toList();
  }

  private static List<TestMethod> methodsOf(JupiterEngine engine, Class<?> type) {
    List<TestMethod> methods = new ArrayList<>();
    collect(engine.discover(List.of(selectClass(type))), List.of(), methods);
    return methods;
  }

  private static void collect(TestDescriptor test, List<Class<?>> outer, List<TestMethod> methods) {
    TestSource source = test.getSource().orElse(null);
    List<Class<?>> classes = new ArrayList<>(outer);
    if (source instanceof ClassSource type) {
      classes.add(type.getJavaClass());
    } else if (source instanceof MethodSource method) {
      methods.add(new TestMethod(test.getUniqueId(), classes, method.getJavaMethod()));
    }
    test.getChildren().forEach(child -> collect(child, classes, methods));
  }

  /** If they cannot be listed, the method is one test, whose run shows why. */
  private static List<String> casesOf(JupiterEngine engine, TestMethod method) {
    Results results = new Results();
    JupiterPatches.dryRun(() -> engine.execute(List.of(selectUniqueId(method.id())), results));
    return results.failure != null || results.cases.isEmpty() ? List.of("") : results.cases;
  }

  private static final class Results implements EngineExecutionListener {
    final List<String> cases = new ArrayList<>();
    Throwable failure;
    String skipped = "JUnit found nothing to run";
    boolean passed;

    @Override
    public void dynamicTestRegistered(TestDescriptor test) {
      if (test.isTest()) {
        cases.add(JupiterNames.ofCase(test.getUniqueId().toString()));
      }
    }

    @Override
    public void executionSkipped(TestDescriptor test, String reason) {
      skipped = String.valueOf(reason);
    }

    @Override
    public void executionStarted(TestDescriptor test) {}

    @Override
    public void executionFinished(TestDescriptor test, TestExecutionResult result) {
      Throwable thrown = result.getThrowable().orElse(null);
      if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
        passed |= test.isTest();
      } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
        skipped = String.valueOf(thrown.getMessage());
      } else if (failure == null) {
        failure = thrown;
      }
    }

    @Override
    public void reportingEntryPublished(TestDescriptor test, ReportEntry entry) {}
  }
}
