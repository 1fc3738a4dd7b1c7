package lowtide.wire;

import java.util.List;

/** What the JVM is told of one run. With {@code inspects}, elements are compared and watched. */
public record RunRequest(
    String entry,
    String classPath,
    List<String> arguments,
    long seed,
    long dataSeed,
    long startMicros,
    boolean inspects,
    boolean offline,
    boolean asksForBatch,
    List<String> allowedHosts) {
  /** From the fields that follow the protocol's version. */
  public static RunRequest read(In in) {
    return new RunRequest(
        in.text(),
        in.text(),
        in.list(In::text),
        in.number(),
        in.number(),
        in.integer(),
        in.flag(),
        in.flag(),
        in.flag(),
        in.list(In::text));
  }
}
