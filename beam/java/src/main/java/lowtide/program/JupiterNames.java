package lowtide.program;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How the command names the tests of JUnit 5 and 6. */
public final class JupiterNames {
  /** In JUnit's unique id of one case of a parameterised or repeated test. */
  static final String CASE_SEGMENT = "test-template-invocation";

  private static final Pattern CASE = Pattern.compile("\\[" + CASE_SEGMENT + ":#(\\d+)]$");

  private JupiterNames() {}

  /**
   * {@code Outer$Inner#method}, or {@code Outer#Inner.method} if Outer only inherits Inner.
   *
   * @param classes those that the test is nested in, from the outermost
   */
  public static String ofMethod(List<Class<?>> classes, String method) {
    int last = 0;
    while (last + 1 < classes.size()
        && classes.get(last + 1).getEnclosingClass() == classes.get(last)) {
      last++;
    }
    StringBuilder name = new StringBuilder(classes.get(last).getName()).append('#');
    for (Class<?> inherited : classes.subList(last + 1, classes.size())) {
      name.append(inherited.getSimpleName()).append('.');
    }
    return name + method;
  }

  /** {@code [2]} for the second case of a method, and nothing for a plain test. */
  public static String ofCase(String uniqueId) {
    Matcher number = CASE.matcher(uniqueId);
    return number.find() ? "[" + number.group(1) + "]" : "";
  }
}
