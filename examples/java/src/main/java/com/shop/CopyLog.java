package com.shop;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/** Copies a log up to its end offset. Compaction has removed the last entry, which never comes. */
public final class CopyLog {
  private static final NavigableMap<Long, String> LOG =
      new TreeMap<>(Map.of(0L, "a", 1L, "b", 3L, "c"));
  private static final long END_OFFSET = 5;

  private CopyLog() {}

  public static void main(String[] arguments) {
    JobOptions options = PipelineOptionsFactory.fromArgs(arguments).as(JobOptions.class);
    Pipeline pipeline = Pipeline.create(options);
    read(pipeline, options.isFixed());
    pipeline.run().waitUntilFinish();
  }

  static PCollection<String> read(Pipeline pipeline, boolean fixed) {
    return pipeline
        .apply("Logs", Create.of(List.of("audit")))
        .apply("ReadLog", ParDo.of(new ReadLog(fixed)));
  }

  @DoFn.BoundedPerElement
  static class ReadLog extends DoFn<String, String> {
    private final boolean fixed;

    ReadLog(boolean fixed) {
      this.fixed = fixed;
    }

    @GetInitialRestriction
    public OffsetRange offsets() {
      return new OffsetRange(0, END_OFFSET);
    }

    @ProcessElement
    public ProcessContinuation process(
        RestrictionTracker<OffsetRange, Long> tracker, OutputReceiver<String> out) {
      long from = tracker.currentRestriction().getFrom();
      for (Map.Entry<Long, String> entry : LOG.tailMap(from).entrySet()) {
        if (!tracker.tryClaim(entry.getKey())) {
          return ProcessContinuation.stop();
        }
        out.output(entry.getValue());
      }
      if (fixed) {
        tracker.tryClaim(END_OFFSET);
        return ProcessContinuation.stop();
      }
      return ProcessContinuation.resume().withResumeDelay(Duration.standardSeconds(1));
    }
  }
}
