package lowtide.program;

import java.io.IOException;
import java.util.function.Function;
import lowtide.LowtideOptions;
import lowtide.runner.JobResult;
import lowtide.runner.Session;
import lowtide.wire.In;
import lowtide.wire.Link;
import lowtide.wire.RunRequest;
import lowtide.wire.ToJvm;
import org.apache.beam.sdk.PipelineResult;

/** A simulation for one pipeline of a JVM that the command has not started. */
public final class LoneRun {
  private LoneRun() {}

  /** The system property {@code lowtide.command}, or else the one on PATH. */
  public static String command() {
    return System.getProperty("lowtide.command", "lowtide");
  }

  /** Says what to do if there is no such command. */
  public static Process start(ProcessBuilder command) {
    try {
      return command.start();
    } catch (IOException e) {
      throw new IllegalStateException(
          "The command '"
              + command()
              + "' could not be started. Put lowtide on PATH, or name it with -Dlowtide.command",
          e);
    }
  }

  /**
   * The simulation's process ends once the job has, or nobody holds the result, or with this JVM.
   */
  public static PipelineResult run(LowtideOptions options, Function<Session, JobResult> startJob) {
    Process process =
        start(
            new ProcessBuilder(
                    command(),
                    "serve-jvm",
                    Long.toUnsignedString(options.getLowtideSeed()),
                    Boolean.toString(options.getLowtideFaults()))
                .redirectError(ProcessBuilder.Redirect.INHERIT));
    try {
      JobResult job = startJob.apply(sessionWith(process));
      PipelineResult result = new LoneResult(job, process);
      if (job.isBounded() || options.isBlockOnRun()) {
        result.waitUntilFinish();
      }
      return result;
    } catch (RuntimeException | Error e) {
      process.destroy();
      throw e;
    }
  }

  private static Session sessionWith(Process process) {
    Link link = new Link(process.getInputStream(), process.getOutputStream());
    In request;
    try {
      request = link.receive();
    } catch (Link.Closed e) {
      throw new IllegalStateException(
          command() + " has ended at once. It may be too old for Java", e);
    }
    if (request.kind() != ToJvm.RUN || request.number() != Link.PROTOCOL_VERSION) {
      throw new IllegalStateException(command() + " is from another release than lowtide.jar");
    }
    return new Session(link, RunRequest.read(request), false);
  }
}
