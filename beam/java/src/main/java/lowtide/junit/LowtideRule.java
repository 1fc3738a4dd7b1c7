package lowtide.junit;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import lowtide.runner.Session;
import org.junit.AssumptionViolatedException;
import org.junit.Ignore;
import org.junit.rules.TestRule;
import org.junit.runner.Description;
import org.junit.runners.model.Statement;

/**
 * Sweeps each test of a JUnit 4 class, in place of running it once.
 *
 * <pre>{@code
 * @ClassRule @Rule public static final LowtideRule LOWTIDE = LowtideRule.create().seeds(50);
 * }</pre>
 *
 * <p>Without {@code @ClassRule} it works too, but starts Lowtide anew for each test.
 */
public final class LowtideRule implements TestRule {
  private final SweepOptions options;

  /** What the class's sweep has found, until each test takes its part. */
  private final Map<String, Outcome> waiting = new ConcurrentHashMap<>();

  private volatile boolean appliedToTest;

  private LowtideRule(SweepOptions options) {
    this.options = options;
  }

  /** With 20 seeds. */
  public static LowtideRule create() {
    return new LowtideRule(SweepOptions.DEFAULT);
  }

  /** The system property {@code lowtide.seeds} overrides it. */
  public LowtideRule seeds(int seeds) {
    return new LowtideRule(
        new SweepOptions(
            seeds, options.drain(), options.strict(), options.offline(), options.feeds()));
  }

  /** Drains each run at a moment drawn from its seed. */
  public LowtideRule drain() {
    return new LowtideRule(
        new SweepOptions(
            options.seeds(), true, options.strict(), options.offline(), options.feeds()));
  }

  /** A warning fails the test. */
  public LowtideRule strict() {
    return new LowtideRule(
        new SweepOptions(
            options.seeds(), options.drain(), true, options.offline(), options.feeds()));
  }

  /** Sends connectors to stand-ins, and reaches only loopback. */
  public LowtideRule offline() {
    return new LowtideRule(
        new SweepOptions(
            options.seeds(), options.drain(), options.strict(), true, options.feeds()));
  }

  /** Fills a topic, subscription, table or bucket. The path is from the project's folder. */
  public LowtideRule feed(String name, String file) {
    List<String> feeds = new ArrayList<>(options.feeds());
    feeds.add(name + "=" + file);
    return new LowtideRule(
        new SweepOptions(
            options.seeds(), options.drain(), options.strict(), options.offline(), feeds));
  }

  @Override
  public Statement apply(Statement base, Description description) {
    if (Session.hosted() != null) {
      return base;
    }
    return description.getMethodName() == null ? forClass(base, description) : forTest(description);
  }

  private Statement forClass(Statement base, Description description) {
    return new Statement() {
      @Override
      public void evaluate() throws Throwable {
        List<String> tests = testsIn(description).toList();
        if (!tests.isEmpty()) {
          waiting.putAll(new Sweep(description.getTestClass(), options).run(tests));
        }
        base.evaluate();
        if (!tests.isEmpty() && !appliedToTest) {
          throw new IllegalStateException("LowtideRule needs @Rule as well as @ClassRule");
        }
      }
    };
  }

  private Statement forTest(Description description) {
    appliedToTest = true;
    AbsentRunner.pretendPresent();
    return new Statement() {
      @Override
      public void evaluate() throws Exception {
        AbsentRunner.stopPretending();
        String test = nameOf(description);
        Outcome outcome = waiting.remove(test);
        if (outcome == null) {
          outcome = new Sweep(description.getTestClass(), options).runOne(test);
        }
        outcome.conclude(AssumptionViolatedException::new);
      }
    };
  }

  /** A class's description has only the tests that the build has chosen. */
  private static Stream<String> testsIn(Description description) {
    if (description.getAnnotation(Ignore.class) != null) {
      return Stream.of();
    }
    return description.getMethodName() != null
        ? Stream.of(nameOf(description))
        : description.getChildren().stream().flatMap(LowtideRule::testsIn);
  }

  private static String nameOf(Description test) {
    return test.getClassName() + "#" + test.getMethodName();
  }
}
