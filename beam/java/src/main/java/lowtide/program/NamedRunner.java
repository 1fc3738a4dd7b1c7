package lowtide.program;

import java.util.ArrayList;
import java.util.List;
import lowtide.LowtideRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The runner that a program names. It is not used, but decides {@code --like} by default. */
public final class NamedRunner {
  private static final String FLAG = "--runner=";

  private static String leftOut = "";

  private NamedRunner() {}

  /** Beam refuses to parse the name of a runner that is not on the class path. */
  static String[] withoutUnknownRunner(List<String> arguments) {
    leftOut = "";
    List<String> kept = new ArrayList<>();
    for (String argument : arguments) {
      if (argument.startsWith(FLAG) && !isKnown(argument)) {
        leftOut = argument.substring(FLAG.length());
      } else {
        kept.add(argument);
      }
    }
    return kept.toArray(String[]::new);
  }

  public static String of(PipelineOptions options) {
    return options.getRunner() == LowtideRunner.class
        ? leftOut
        : options.getRunner().getSimpleName();
  }

  private static boolean isKnown(String argument) {
    try {
      return PipelineOptionsFactory.fromArgs(argument).create() != null;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
