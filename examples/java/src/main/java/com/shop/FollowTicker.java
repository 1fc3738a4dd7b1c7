package com.shop;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.StreamingOptions;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.splittabledofn.GrowableOffsetRangeTracker;
import org.apache.beam.sdk.transforms.splittabledofn.OffsetRangeTracker;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/**
 * Follows a ticker. It claims to be bounded, so a drain waits for it to end. Sweep with --drain.
 */
public final class FollowTicker {
  private FollowTicker() {}

  public static void main(String[] arguments) {
    JobOptions options = PipelineOptionsFactory.fromArgs(arguments).as(JobOptions.class);
    options.as(StreamingOptions.class).setStreaming(true);
    Pipeline pipeline = Pipeline.create(options);
    read(pipeline, options.isFixed());
    pipeline.run().waitUntilFinish();
  }

  static PCollection<KV<String, Long>> read(Pipeline pipeline, boolean fixed) {
    return pipeline
        .apply("Tickers", Create.of("weather"))
        .apply("Follow", ParDo.of(new Follow(fixed)));
  }

  @DoFn.UnboundedPerElement
  static class Follow extends DoFn<String, KV<String, Long>> {
    private final boolean fixed;

    Follow(boolean fixed) {
      this.fixed = fixed;
    }

    @GetInitialRestriction
    public OffsetRange ticks() {
      return new OffsetRange(0, Long.MAX_VALUE);
    }

    @NewTracker
    public OffsetRangeTracker tracker(@Restriction OffsetRange ticks) {
      return fixed && ticks.getTo() == Long.MAX_VALUE
          ? new GrowableOffsetRangeTracker(ticks.getFrom(), ticks::getFrom)
          : new OffsetRangeTracker(ticks);
    }

    @ProcessElement
    public ProcessContinuation process(
        @Element String ticker,
        RestrictionTracker<OffsetRange, Long> tracker,
        OutputReceiver<KV<String, Long>> out) {
      long tick = tracker.currentRestriction().getFrom();
      if (!tracker.tryClaim(tick)) {
        return ProcessContinuation.stop();
      }
      out.output(KV.of(ticker, tick));
      return ProcessContinuation.resume().withResumeDelay(Duration.standardMinutes(1));
    }
  }
}
