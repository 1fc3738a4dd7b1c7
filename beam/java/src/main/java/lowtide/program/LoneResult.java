package lowtide.program;

import java.lang.ref.Cleaner;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import lowtide.runner.JobResult;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricQueryResults;
import org.apache.beam.sdk.metrics.MetricResults;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.joda.time.Duration;

/** The job of a {@link LoneRun}. The program's threads are real, so they take turns at it. */
final class LoneResult implements PipelineResult {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final long SHORTEST_TURN_MILLIS = 1000;

  /** Each turn of a long wait takes this share of the simulated time that it has taken so far. */
  private static final int TURN_DIVISOR = 64;

  private final JobResult job;
  private final Lock turn = new ReentrantLock(true);

  LoneResult(JobResult job, Process simulation) {
    this.job = job;
    CLEANER.register(this, simulation::destroy);
  }

  @Override
  public State getState() {
    return inTurn(job::getState);
  }

  @Override
  public State cancel() {
    return inTurn(job::cancel);
  }

  @Override
  public State drain() {
    return inTurn(job::drain);
  }

  @Override
  public State waitUntilFinish() {
    return waitUntilFinish(Duration.ZERO);
  }

  @Override
  public State waitUntilFinish(Duration duration) {
    long limit = duration.getMillis() < 1 ? Long.MAX_VALUE : duration.getMillis();
    State state = null;
    for (long waited = 0; state == null && waited < limit; ) {
      long span = Math.min(Math.max(waited / TURN_DIVISOR, SHORTEST_TURN_MILLIS), limit - waited);
      state = inTurn(() -> job.waitUntilFinish(Duration.millis(span)));
      waited += span;
      if (state == null && Thread.currentThread().isInterrupted()) {
        throw new IllegalStateException("the wait for the job was interrupted");
      }
    }
    return state;
  }

  @Override
  public MetricResults metrics() {
    return new MetricResults() {
      @Override
      public MetricQueryResults queryMetrics(MetricsFilter filter) {
        return inTurn(() -> job.metrics().queryMetrics(filter));
      }
    };
  }

  private <T> T inTurn(Supplier<T> call) {
    turn.lock();
    try {
      return call.get();
    } finally {
      turn.unlock();
    }
  }
}
