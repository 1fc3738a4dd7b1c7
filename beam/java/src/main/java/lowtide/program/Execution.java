package lowtide.program;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Properties;
import lowtide.connectors.Connectors;
import lowtide.determinism.Abandoned;
import lowtide.determinism.Determinism;
import lowtide.host.BadInput;
import lowtide.host.Entry;
import lowtide.host.Place;
import lowtide.host.RedirectedCalls;
import lowtide.host.Stacks;
import lowtide.host.Watchdog;
import lowtide.inspection.WrittenFiles;
import lowtide.runner.Attempt;
import lowtide.runner.Session;
import lowtide.wire.Blame;
import lowtide.wire.Link;
import lowtide.wire.RunRequest;
import lowtide.wire.Verdict;

/** One run of a program, from its first line to its verdict. */
final class Execution {
  private final RunRequest request;
  private final Class<?> type;

  /** Null for a main class. */
  private final String test;

  private final Session session;
  private volatile Integer exitStatus;
  private StackTraceElement[] exitStack;
  private Throwable error;

  Execution(RunRequest request, Class<?> type, String test, Link link) {
    this.request = request;
    this.type = type;
    this.test = test;
    this.session = new Session(link, request, test != null);
  }

  /** Returns whether the JVM is fit for another run. */
  boolean run() {
    Properties properties = (Properties) System.getProperties().clone();
    PrintStream out = System.out;
    PrintStream err = System.err;
    Watchdog.giveTurn(new Watchdog.Turn(Thread.currentThread(), request::entry));
    boolean resettable = BeamStatics.reset();
    Session.host(session);
    Connectors.beginRun(session);
    RedirectedCalls.onExit(this::exit);
    Determinism.beginRun(request.seed(), request.dataSeed());
    try {
      Determinism.runProgram(session, this::execute);
    } catch (Abandoned e) {
      error = error == null ? e : error; // It waited for the threads that it had started.
    }
    conclude();
    boolean fit = session.close() & Determinism.endRun();
    Connectors.endRun();
    System.setProperties(properties);
    System.setOut(out);
    System.setErr(err);
    Thread.interrupted();
    return fit && resettable;
  }

  private void execute() {
    try {
      try {
        invoke();
      } catch (Throwable e) {
        if (exitStatus == null) {
          throw e;
        }
      }
      if (exitStatus == null || exitStatus == 0) {
        session.settle();
      }
    } catch (Throwable e) {
      error = e;
    }
  }

  private void invoke() throws Throwable {
    List<String> arguments =
        request.arguments().stream()
            .map(it -> it.replace("{run_dir}", WrittenFiles.RUN_FOLDER + "/run"))
            .toList();
    String[] known = NamedRunner.withoutUnknownRunner(arguments);
    if (test == null) {
      Method main = Entry.mainOf(type);
      main.setAccessible(true);
      try {
        main.invoke(null, (Object) known);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
      return;
    }
    if (known.length > 0) {
      System.setProperty("beamTestPipelineOptions", new ObjectMapper().writeValueAsString(known));
    }
    TestFramework framework = TestFramework.of(type, test);
    if (framework == null) {
      throw new BadInput(request.entry() + ": the class no longer has that test");
    }
    String skipped = framework.run(type, test);
    if (skipped != null) {
      session.note("the test was skipped: " + skipped);
    }
  }

  private void exit(int status) {
    StackTraceElement[] stack = new Throwable().getStackTrace();
    if (Determinism.current() instanceof Attempt attempt) {
      session.abandon(
          Verdict.WRONG,
          Place.of(stack)
              .blame(
                  attempt.transform(),
                  "process-died",
                  "It ended its worker's JVM, with status " + status + "." + Stacks.frames(stack)));
    }
    if (exitStatus == null) {
      exitStack = stack;
      exitStatus = status;
    }
    throw new Abandoned();
  }

  private void conclude() {
    if (session.isOver()) {
      return;
    }
    if (error instanceof BadInput bad) {
      throw bad;
    }
    Blame failure = null;
    if (error != null) {
      session.endIfFatal(request.entry(), error);
      failure =
          Place.of(error)
              .blame(
                  request.entry(),
                  error instanceof AssertionError ? "assertion-failed" : "program-failed",
                  Stacks.describe(error));
    } else if (exitStatus != null && exitStatus != 0) {
      failure =
          Place.of(exitStack)
              .blame(
                  request.entry(), "program-failed", "it called System.exit(" + exitStatus + ")");
    }
    boolean lacksClass = error instanceof NoClassDefFoundError;
    if (!session.ranPipeline() && test == null) {
      throw new BadInput(
          request.entry()
              + ": it ran no pipeline"
              + (failure == null ? "" : ": " + failure.detail())
              + (lacksClass ? "\nThat class is not on the class path." : ""));
    }
    if (failure != null) {
      session.report(Verdict.WRONG, failure);
    } else if (!session.ranPipeline()) {
      session.note("the test ran no pipeline");
    }
  }
}
