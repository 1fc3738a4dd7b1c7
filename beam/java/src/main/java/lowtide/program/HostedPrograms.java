package lowtide.program;

import java.util.List;
import java.util.regex.Pattern;
import lowtide.host.Programs;
import lowtide.wire.Link;
import lowtide.wire.RunRequest;

/** The host's way into the libraries' class loader. */
public final class HostedPrograms implements Programs {
  public HostedPrograms() {
    BeamPatches.install();
  }

  @Override
  public List<String> testsOf(Class<?> type, String method) {
    TestFramework framework = TestFramework.of(type);
    List<String> tests = framework == null ? List.of() : framework.testsOf(type);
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
}
