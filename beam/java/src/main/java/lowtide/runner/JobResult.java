package lowtide.runner;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import lowtide.determinism.Determinism;
import lowtide.determinism.Surroundings;
import lowtide.wire.Blame;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Out;
import lowtide.wire.Verdict;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricQueryResults;
import org.apache.beam.sdk.metrics.MetricResults;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.joda.time.Duration;

/** A job, as the program holds it. */
public final class JobResult implements PipelineResult {
  /** A program that asks about its job more often than this, and never waits, is in a busy loop. */
  private static final int FREE_POLLS = 100;

  /** Each further poll takes this share of the time that the loop has taken so far. */
  private static final int POLL_DIVISOR = 64;

  private static final long SHORTEST_POLL_MICROS = 1000;
  private static final long LONGEST_POLL_MICROS = 3_600_000_000L;

  private final Job job;
  private final boolean bounded;
  private volatile PipelineResult.State state = PipelineResult.State.RUNNING;
  private List<byte[]> finalMetrics;
  private RuntimeException failure;
  private boolean failureIsNews;
  private boolean thrown;
  private int polls;
  private long firstPollMicros;
  private long lastPollMicros;

  JobResult(Job job, boolean bounded) {
    this.job = job;
    this.bounded = bounded;
  }

  public boolean isBounded() {
    return bounded;
  }

  Job job() {
    return job;
  }

  /** The model has ended or judged the job. */
  JobResult ended(String engineState, Verdict verdict, List<Blame> blame) {
    job.end(verdict == Verdict.OK || engineState.equals("FAILED"));
    finalMetrics = fetchMetrics();
    if (verdict != Verdict.OK) {
      failureIsNews = true;
      boolean byUser = engineState.equals("FAILED") && job.lastFailure() != null;
      failure =
          byUser
              ? new Pipeline.PipelineExecutionException(job.lastFailure().error())
              : new IllegalStateException(describe(verdict, blame));
    }
    state =
        switch (engineState) {
          case "DONE", "REACHED", "DRAINED" -> PipelineResult.State.DONE;
          case "CANCELLED" -> PipelineResult.State.CANCELLED;
          default -> PipelineResult.State.FAILED;
        };
    return this;
  }

  void awaitEnd(long spanMicros) {
    Session session = job.session();
    if (Determinism.current() != null) {
      Determinism.await(() -> state.isTerminal(), spanMicros);
    } else if (!state.isTerminal()) {
      session.park(spanMicros); // Without the agent, or on a thread that it has let go.
    }
  }

  /** True once, if the job has failed. */
  boolean takeFailure() {
    boolean news = failureIsNews;
    failureIsNews = false;
    return news;
  }

  boolean wasThrown() {
    return thrown;
  }

  @Override
  public PipelineResult.State getState() {
    poll();
    return state;
  }

  @Override
  public PipelineResult.State cancel() {
    Determinism.awaitProgramsTurn();
    if (!state.isTerminal()) {
      job.link().tell(Out.of(FromJvm.CANCEL));
      awaitEnd(Surroundings.FOREVER);
    }
    return state;
  }

  /** Asks the sources to stop. {@link #waitUntilFinish} then sees the drain through. */
  @Override
  public PipelineResult.State drain() {
    Determinism.awaitProgramsTurn();
    if (!state.isTerminal()) {
      job.link().tell(Out.of(FromJvm.DRAIN));
    }
    return state;
  }

  @Override
  public PipelineResult.State waitUntilFinish() {
    return waitUntilFinish(Duration.ZERO);
  }

  /** Null if the job still runs after that much simulated time. */
  @Override
  public PipelineResult.State waitUntilFinish(Duration duration) {
    long millis = Math.min(duration.getMillis(), Surroundings.FOREVER / 1000);
    if (state.isTerminal()) {
      poll();
    }
    awaitEnd(millis < 1 ? Surroundings.FOREVER : millis * 1000);
    if (failure != null) {
      thrown = true;
      throw failure;
    }
    return state.isTerminal() ? state : null;
  }

  /** Those of committed bundles, each counted once. The attempted values are the same. */
  @Override
  public MetricResults metrics() {
    return new MetricResults() {
      @Override
      public MetricQueryResults queryMetrics(MetricsFilter filter) {
        poll();
        return JobMetrics.query(finalMetrics != null ? finalMetrics : fetchMetrics(), filter);
      }
    };
  }

  private List<byte[]> fetchMetrics() {
    return job.link().call(Out.of(FromJvm.METRICS)).list(In::bytes);
  }

  /** A job moves only while the program waits, so in a busy loop each poll takes time. */
  private void poll() {
    Determinism.awaitProgramsTurn();
    long now = job.session().nowMicros();
    if (now != lastPollMicros) {
      polls = 0;
      firstPollMicros = now;
    }
    long span =
        Math.min(
            Math.max((now - firstPollMicros) / POLL_DIVISOR, SHORTEST_POLL_MICROS),
            LONGEST_POLL_MICROS);
    if (Determinism.current() == null) {
      awaitEnd(Math.max(span, 1_000_000)); // The program's own sleeps are not seen.
    } else if (++polls > FREE_POLLS) {
      Determinism.await(() -> false, span);
    }
    lastPollMicros = job.session().nowMicros();
  }

  private static String describe(Verdict verdict, List<Blame> blame) {
    return "Lowtide's verdict is '"
        + verdict.name().toLowerCase(Locale.ROOT)
        + "'"
        + blame.stream()
            .map(it -> "\n" + it.transform() + ": " + it.cause() + ": " + it.detail())
            .collect(Collectors.joining());
  }
}
