package lowtide.host;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import lowtide.determinism.UserCode;

/** Errors and stacks as text that is the same in every replay. */
public final class Stacks {
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?<=[\\w;])@[0-9a-f]{5,8}\\b|(?<=\\$\\$Lambda)(\\$\\d+)?/0x[0-9a-f]+|(?<=\\$Proxy)\\d+");
  private static final Pattern PLUMBING =
      Pattern.compile(
          "(lowtide|jdk\\.internal|java\\.lang\\.(reflect|invoke)|jdk\\.proxy\\d*|org\\.junit)\\..*|.*\\$(DoFnInvoker|OnTimerInvoker|\\$Lambda).*");
  private static final int MOST_CAUSES = 8;
  private static final int MOST_FRAMES = 12;
  private static final int MOST_LIBRARY_FRAMES = 4;
  private static final int LONGEST_MESSAGE = 4000;

  private Stacks() {}

  public static String withoutAddresses(String text) {
    return ADDRESS.matcher(text).replaceAll("");
  }

  /** The error and then its causes. */
  public static List<Throwable> causesOf(Throwable error) {
    List<Throwable> causes = new ArrayList<>();
    for (Throwable each = error;
        each != null && causes.size() < MOST_CAUSES;
        each = each.getCause()) {
      causes.add(each);
    }
    return causes;
  }

  public static String describe(Throwable error) {
    StringBuilder text = new StringBuilder();
    for (Throwable each : causesOf(error)) {
      String message = withoutAddresses(each.toString()).strip();
      if (text.indexOf(message) >= 0 && each instanceof AssertionError) {
        continue; // PAssert wraps its matcher's error in one that repeats it.
      }
      text.append(text.isEmpty() ? "" : "\nCaused by: ");
      text.append(message, 0, Math.min(message.length(), LONGEST_MESSAGE))
          .append(frames(each.getStackTrace()));
    }
    return text.toString();
  }

  /** Each on a new line: the innermost few, and then the user's own. */
  public static String frames(StackTraceElement[] stack) {
    StringBuilder text = new StringBuilder();
    int shown = 0;
    boolean inUsers = false;
    for (StackTraceElement frame : stack) {
      if (PLUMBING.matcher(frame.getClassName()).matches() || shown == MOST_FRAMES) {
        continue;
      }
      inUsers |= UserCode.owns(frame);
      if (UserCode.owns(frame) || (!inUsers && shown < MOST_LIBRARY_FRAMES)) {
        shown++;
        text.append("\n  at ")
            .append(frame.getClassName())
            .append('.')
            .append(frame.getMethodName());
        text.append('(')
            .append(frame.getFileName())
            .append(frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : "")
            .append(')');
      }
    }
    return text.toString();
  }
}
