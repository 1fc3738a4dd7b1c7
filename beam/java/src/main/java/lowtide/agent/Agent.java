package lowtide.agent;

import java.lang.instrument.Instrumentation;

/** Rewrites classes so that their time, chance and threads go through lowtide.determinism. */
public final class Agent {
  private Agent() {}

  public static void premain(String options, Instrumentation instrumentation) {}
}
