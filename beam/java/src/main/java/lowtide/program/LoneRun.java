package lowtide.program;

import java.io.IOException;
import lowtide.runner.Session;
import lowtide.wire.In;
import lowtide.wire.Link;
import lowtide.wire.RunRequest;
import lowtide.wire.ToJvm;

/** A simulation for one pipeline of a JVM that the command has not started. */
public final class LoneRun {
  private LoneRun() {}

  /** The system property {@code lowtide.command}, or else the one on PATH. */
  public static String command() {
    return System.getProperty("lowtide.command", "lowtide");
  }

  /** Its process ends with this JVM, or once the job has. */
  public static Session open(long seed, boolean faults) {
    Process process;
    try {
      process =
          new ProcessBuilder(
                  command(), "serve-jvm", Long.toUnsignedString(seed), Boolean.toString(faults))
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
    } catch (IOException e) {
      throw new IllegalStateException(
          "LowtideRunner needs the lowtide command. Put it on PATH, or name it with"
              + " -Dlowtide.command",
          e);
    }
    Link link = new Link(process.getInputStream(), process.getOutputStream());
    In request = link.receive();
    if (request.kind() != ToJvm.RUN || request.number() != Link.PROTOCOL_VERSION) {
      process.destroy();
      throw new IllegalStateException(command() + " is from another release than lowtide.jar");
    }
    return new Session(link, RunRequest.read(request), false);
  }
}
