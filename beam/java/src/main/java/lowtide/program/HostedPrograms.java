package lowtide.program;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import lowtide.connectors.Connectors;
import lowtide.host.BadInput;
import lowtide.host.Programs;
import lowtide.wire.Link;
import lowtide.wire.RunRequest;

/** The host's way into the libraries' class loader. */
public final class HostedPrograms implements Programs {
  /** By class. A command may name many tests of one. */
  private final Map<String, List<String>> listed = new HashMap<>();

  public HostedPrograms() {
    BeamPatches.install();
    InvokerCache.install();
    JupiterPatches.install();
    Connectors.install();
  }

  @Override
  public List<String> testsOf(Class<?> type, String method) {
    List<String> tests = listed.computeIfAbsent(type.getName(), name -> allTestsOf(type));
    // A parameterised test has its parameters after the method's name.
    return tests.stream()
        .filter(
            test ->
                method == null
                    || test.matches(
                        Pattern.quote(type.getName() + "#" + method) + "(?s)([\\[(].*)?"))
        .toList();
  }

  @Override
  public boolean run(RunRequest request, Class<?> type, String method, Link link) {
    return new Execution(request, type, method, link).run();
  }

  private static List<String> allTestsOf(Class<?> type) {
    List<TestFramework> frameworks = TestFramework.present(type);
    boolean lacksEngine =
        type.getResource("/" + TestFramework.JUPITER_ENGINE) == null
            && type.getResource("/org/junit/jupiter/api/Test.class") != null;
    if (lacksEngine && usesJupiter(type)) {
      throw new BadInput(
          type.getName()
              + ": JUnit's engine is not on the class path. Add"
              + " org.junit.jupiter:junit-jupiter-engine, at the version of junit-jupiter-api");
    }
    return frameworks.stream().flatMap(it -> it.testsOf(type).stream()).distinct().toList();
  }

  private static boolean usesJupiter(Class<?> type) {
    return Arrays.stream(type.getDeclaredMethods())
        .flatMap(method -> Arrays.stream(method.getAnnotations()))
        .anyMatch(it -> it.annotationType().getName().startsWith("org.junit.jupiter."));
  }
}
