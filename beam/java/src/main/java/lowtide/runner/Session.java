package lowtide.runner;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import lowtide.connectors.Connectors;
import lowtide.determinism.Abandoned;
import lowtide.determinism.Determinism;
import lowtide.determinism.Surroundings;
import lowtide.host.Main;
import lowtide.host.Place;
import lowtide.host.Stacks;
import lowtide.inspection.WrittenFiles;
import lowtide.translation.PipelineWriter;
import lowtide.translation.Program;
import lowtide.translation.Translator;
import lowtide.translation.Unsupported;
import lowtide.translation.UserTransforms;
import lowtide.wire.Blame;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Link;
import lowtide.wire.Out;
import lowtide.wire.RunRequest;
import lowtide.wire.ToJvm;
import lowtide.wire.Verdict;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.StreamingOptions;

/**
 * The program's side of one run. Its jobs come one after another, and move only while it waits. See
 * beam/model/session.h.
 */
public final class Session implements Surroundings {
  private static volatile Session hosted;

  private final Link link;
  private final RunRequest request;
  private final boolean isTest;
  private final WrittenFiles files;
  private final Set<String> notes = new HashSet<>();
  private long nowMicros;
  private int jobs;
  private JobResult latest;

  /** Set once the verdict stands, whatever the program does next. */
  private boolean over;

  private int abandonments;
  private boolean spoilt;
  private Blame waiting;

  /** It is let go to report that memory has run out. */
  private byte[] reserve = new byte[1 << 18];

  /** A test that passes has expected any failure of its jobs. */
  public Session(Link link, RunRequest request, boolean isTest) {
    this.link = link;
    this.request = request;
    this.isTest = isTest;
    this.nowMicros = request.startMicros();
    this.files = new WrittenFiles(request.inspects());
  }

  /** That of the run in progress, if the command has started this JVM. Otherwise null. */
  public static Session hosted() {
    return hosted;
  }

  public static void host(Session session) {
    hosted = session;
  }

  public Link link() {
    return link;
  }

  public RunRequest request() {
    return request;
  }

  public boolean ranPipeline() {
    return jobs > 0;
  }

  public boolean isOver() {
    return over;
  }

  WrittenFiles files() {
    return files;
  }

  /** Starts a job, once the one before it has ended. {@code runner} is the one that it names. */
  public JobResult start(Pipeline pipeline, PipelineOptions options, String runner) {
    Determinism.awaitProgramsTurn();
    if (Determinism.current() instanceof Attempt attempt) {
      refuse(new Unsupported(attempt.transform(), "a pipeline in a DoFn is not supported"));
    }
    settle();
    checkNotOver();
    try {
      if (hosted == this) {
        Connectors.announce(pipeline);
      }
      Program program = Translator.translate(pipeline);
      boolean streaming = options.as(StreamingOptions.class).isStreaming();
      In plan =
          link.call(
              PipelineWriter.write(
                  Out.of(FromJvm.START_JOB), program, streaming, request.asksForBatch(), runner));
      String refusal = plan.text();
      if (!refusal.isEmpty()) {
        throw new Unsupported("", refusal);
      }
      return latest =
          new JobResult(new Job(this, jobs++, program, options, plan), program.bounded());
    } catch (Unsupported e) {
      throw refuse(e);
    }
  }

  /** Runs to its end a job that nobody has waited for, and tells of a failure that was caught. */
  public void settle() {
    if (latest == null || over) {
      return;
    }
    latest.awaitEnd(FOREVER);
    if (latest.takeFailure()) {
      over = !latest.wasThrown() || !link.call(Out.of(FromJvm.CAUGHT_FAILURE).flag(isTest)).flag();
    }
  }

  /** Gives the run this verdict, unless it has one. The program is to stop. */
  public void report(Verdict verdict, Blame blame) {
    link.tell(Out.of(FromJvm.PROGRAM_FAILED).number(verdict.ordinal()).blame(blame));
    over = true;
  }

  /** Ends the run as unsupported, from any code. It returns nothing, but can be thrown. */
  public Error refuse(Unsupported reason) {
    Place place =
        reason.transform().isEmpty()
            ? Place.of(reason)
            : UserTransforms.placeOf(reason.transform());
    Blame blame =
        (place.line() > 0 ? place : Place.of(reason))
            .blame(
                reason.transform().isEmpty() ? request.entry() : reason.transform(),
                "unsupported-feature",
                reason.getMessage());
    if (hosted != this) {
      throw reason;
    }
    if (Determinism.current() != this) {
      abandon(Verdict.UNSUPPORTED, blame);
    }
    report(Verdict.UNSUPPORTED, blame);
    throw new Abandoned();
  }

  /** Ends the run and this JVM, from any code. */
  public void abandon(Verdict verdict, Blame blame) {
    link.send(Out.of(FromJvm.ABANDON).number(verdict.ordinal()).blame(blame));
    while (true) {
      link.receive();
    }
  }

  /** For an error after which neither a retry nor the JVM is of any use. */
  public void endIfFatal(String transform, Throwable error) {
    for (Throwable each : hosted == this ? Stacks.causesOf(error) : List.<Throwable>of()) {
      if (each instanceof OutOfMemoryError) {
        reserve = null;
        abandon(
            Verdict.WRONG,
            Place.of(each)
                .blame(
                    transform,
                    "process-died",
                    "The JVM ran out of memory. JAVA_TOOL_OPTIONS=-Xmx8g gives it more.\n"
                        + Stacks.describe(each)));
      } else if (each instanceof Unsupported reason) {
        abandon(
            Verdict.UNSUPPORTED,
            Place.of(each).blame(transform, "unsupported-feature", reason.getMessage()));
      } else if (each instanceof IncompatibleClassChangeError
          && String.valueOf(each.getMessage()).contains("lowtide.runner")) {
        abandon(
            Verdict.UNSUPPORTED,
            Place.of(each)
                .blame(
                    transform,
                    "unsupported-feature",
                    "it uses a part of a newer Beam than Lowtide knows: " + Stacks.describe(each)));
      }
    }
  }

  public void note(String text) {
    if (notes.add(text)) {
      link.tell(Out.of(FromJvm.NOTE).text(text));
    }
  }

  /** A thread that cannot be stopped is left, so this JVM must serve no other run. */
  void spoilJvm() {
    spoilt = true;
  }

  /** Returns whether the JVM is fit for another run. */
  public boolean close() {
    over = true;
    if (latest != null) {
      latest.job().end(false);
    }
    files.handOver(link);
    return !spoilt;
  }

  private void checkNotOver() {
    if (over && ++abandonments > Abandoned.MOST_CATCHES) {
      link.send(Out.of(FromJvm.DONE).flag(false));
      link.receive();
    }
    if (over) {
      throw new Abandoned();
    }
  }

  @Override
  public long nowMicros() {
    return nowMicros;
  }

  @Override
  public void park(long spanMicros) {
    checkNotOver();
    In reply =
        Determinism.outside(
            () -> {
              link.send(Out.of(FromJvm.SLEEP).integer(spanMicros));
              for (In message = link.receive(); ; message = link.receive()) {
                ToJvm kind = message.kind();
                if (kind == ToJvm.REPLY) {
                  return message;
                }
                link.send(answer(kind, message));
              }
            });
    nowMicros = reply.integer();
    String state = reply.text();
    Verdict verdict = Verdict.values()[reply.index()];
    List<Blame> blame = reply.list(In::blame);
    if (!state.isEmpty()) {
      Determinism.outside(() -> latest.ended(state, verdict, blame));
      if (hosted != this) {
        link.send(Out.of(FromJvm.DONE).flag(false)); // A lone run has one job.
      }
      over = hosted == this && verdict != Verdict.OK && !state.equals("FAILED");
    } else if (verdict != Verdict.OK) {
      StackTraceElement[] stack = new Throwable().getStackTrace();
      Blame where =
          Place.of(stack)
              .blame(
                  request.entry(),
                  blame.get(0).cause(),
                  blame.get(0).detail() + Stacks.frames(stack));
      report(verdict, verdict == Verdict.HANG && waiting != null ? waiting : where);
    }
    checkNotOver();
  }

  /** A fault of Lowtide's own must not reach the program, which might catch it. */
  private Out answer(ToJvm kind, In message) {
    try {
      return latest.job().answer(kind, message);
    } catch (RuntimeException | LinkageError e) {
      return Main.messageOf(e);
    }
  }

  @Override
  public void blocked(String reason, StackTraceElement[] stack) {
    waiting = Place.of(stack).blame(request.entry(), "blocked-call", reason + Stacks.frames(stack));
  }

  @Override
  public void escaped(String what) {
    note("the program " + what + ", which the seed does not control");
  }

  @Override
  public void wroteFile(String path) {}

  @Override
  public void renamedFile(String from, String to) {
    files.renamed(from, to);
  }
}
