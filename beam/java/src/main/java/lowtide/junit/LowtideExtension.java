package lowtide.junit;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import lowtide.program.JupiterNames;
import lowtide.program.PlannedTests;
import lowtide.runner.Session;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** What {@link LowtideSweep} registers. By itself, it sweeps with that annotation's defaults. */
public final class LowtideExtension
    implements ExecutionCondition, BeforeEachCallback, InvocationInterceptor, TestWatcher {
  private static final ExtensionContext.Namespace STORE =
      ExtensionContext.Namespace.create(LowtideExtension.class);

  /** What the sweeps of one class have found, by test. */
  private record Outcomes(Map<String, Outcome> byTest) {}

  /** It disables nothing, but comes before the {@code beforeEach} of every extension. */
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    if (Session.hosted() == null && context.getTestMethod().isPresent()) {
      AbsentRunner.pretendPresent();
    }
    return ConditionEvaluationResult.enabled("");
  }

  /** The sweep runs here, where no {@code @Timeout} counts. */
  @Override
  public void beforeEach(ExtensionContext context) throws IOException, InterruptedException {
    if (Session.hosted() == null) {
      context.getStore(STORE).put(Outcome.class, outcomeOf(context));
    }
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    runOnlyIfHosted(call);
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    runOnlyIfHosted(call);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    runOnlyIfHosted(call);
    conclude(context);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    interceptTestMethod(call, method, context);
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> T interceptTestFactoryMethod(
      Invocation<T> call, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    T tests = runOnlyIfHosted(call);
    conclude(context);
    return Session.hosted() != null ? tests : (T) List.of();
  }

  @Override
  public void testDisabled(ExtensionContext context, Optional<String> reason) {
    AbsentRunner.stopPretending();
  }

  private static <T> T runOnlyIfHosted(Invocation<T> call) throws Throwable {
    if (Session.hosted() != null) {
      return call.proceed();
    }
    AbsentRunner.stopPretending();
    call.skip();
    return null;
  }

  private static void conclude(ExtensionContext context) {
    if (Session.hosted() == null) {
      context.getStore(STORE).get(Outcome.class, Outcome.class).conclude(TestAbortedException::new);
    }
  }

  private static Outcome outcomeOf(ExtensionContext context)
      throws IOException, InterruptedException {
    ExtensionContext ofClass =
        outwardFrom(context).filter(it -> it.getTestMethod().isEmpty()).findFirst().orElseThrow();
    Map<String, Outcome> known =
        ofClass
            .getStore(STORE)
            .getOrComputeIfAbsent(
                ofClass.getUniqueId(),
                id -> new Outcomes(new ConcurrentHashMap<>()),
                Outcomes.class)
            .byTest();
    List<Class<?>> classes = classesOf(context);
    Method method = context.getRequiredTestMethod();
    String whole = JupiterNames.ofMethod(classes, method.getName());
    String test = whole + JupiterNames.ofCase(context.getUniqueId());
    Sweep sweep = new Sweep(context.getRequiredTestClass(), optionsOf(context));
    synchronized (known) {
      if (!known.containsKey(test) && !known.containsKey(whole)) {
        Set<String> tests = new LinkedHashSet<>(Set.of(whole));
        PlannedTests.methodsOf(ofClass.getUniqueId()).stream()
            .filter(other -> decidingAnnotations(other).equals(decidingAnnotations(method)))
            .forEach(other -> tests.add(JupiterNames.ofMethod(classes, other.getName())));
        known.putAll(sweep.run(List.copyOf(tests)));
      }
      // The command takes a method as one test if it cannot list its cases.
      Outcome outcome = known.getOrDefault(test, known.get(whole));
      return outcome != null ? outcome : sweep.runOne(test);
    }
  }

  /** Those that say whether and how a method is swept. */
  private static List<Annotation> decidingAnnotations(Method method) {
    return Arrays.stream(method.getAnnotations())
        .filter(
            it ->
                it.annotationType()
                        .getName()
                        .matches(".*\\.(Extend|Extensions|Enabled|Disabled)\\w*")
                    || !it.annotationType().getName().startsWith("org.junit."))
        .toList();
  }

  private static SweepOptions optionsOf(ExtensionContext context) {
    return outwardFrom(context)
        .flatMap(it -> it.getElement().stream())
        .flatMap(it -> AnnotationSupport.findAnnotation(it, LowtideSweep.class).stream())
        .findFirst()
        .map(
            it ->
                new SweepOptions(
                    it.seeds(), it.drain(), it.strict(), it.offline(), List.of(it.feeds())))
        .orElse(SweepOptions.DEFAULT);
  }

  private static List<Class<?>> classesOf(ExtensionContext context) {
    List<Class<?>> classes = new ArrayList<>();
    outwardFrom(context)
        .flatMap(it -> it.getTestClass().stream())
        .distinct()
        .forEach(type -> classes.add(0, type));
    return classes;
  }

  private static Stream<ExtensionContext> outwardFrom(ExtensionContext context) {
    return Stream.iterate(context, Objects::nonNull, it -> it.getParent().orElse(null));
  }
}
