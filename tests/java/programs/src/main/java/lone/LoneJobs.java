package lone;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/** Uses --runner=LowtideRunner under a plain `java`, and prints how each job ends. */
public final class LoneJobs {
  private static volatile CountDownLatch ticks = new CountDownLatch(0);
  private static final StringBuffer ORDER = new StringBuffer();
  private static PipelineResult leftRunning;

  private LoneJobs() {}

  public static void main(String[] arguments) throws Exception {
    show("passes", () -> sum(3));
    show("fails PAssert", () -> sum(4));
    show("throws", LoneJobs::divideByZero);
    show("hangs", LoneJobs::neverClaim);
    show("is polled", LoneJobs::pollAndCancel);
    show("times out", LoneJobs::waitAndCancel);
    show("is cancelled by a thread", LoneJobs::cancelFromThread);
    show("seeds", () -> List.of(orderOf(1), orderOf(1), orderOf(2)));
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      child.onExit().get();
    }
    leftRunning = ticker().run();
    show("left", () -> ProcessHandle.current().children().map(ProcessHandle::pid).toList());
  }

  private static void show(String name, Callable<Object> job) {
    Object result;
    try {
      result = job.call();
    } catch (Exception | AssertionError e) {
      result = e;
    }
    System.out.println(name + "\t" + String.valueOf(result).replace('\n', ' '));
  }

  private static Pipeline pipeline(String... flags) {
    String[] all =
        Stream.concat(Stream.of("--runner=LowtideRunner"), Stream.of(flags)).toArray(String[]::new);
    return Pipeline.create(PipelineOptionsFactory.fromArgs(all).create());
  }

  private static Object sum(int expected) {
    TestPipeline pipeline =
        TestPipeline.fromOptions(pipeline().getOptions()).enableAbandonedNodeEnforcement(true);
    PAssert.thatSingleton(pipeline.apply(Create.of(1, 2)).apply(Sum.integersGlobally()))
        .isEqualTo(expected);
    return pipeline.run().getState();
  }

  private static Object divideByZero() {
    Pipeline pipeline = pipeline();
    pipeline
        .apply(Create.of(0))
        .apply(MapElements.into(TypeDescriptors.integers()).via(n -> 1 / n));
    return pipeline.run();
  }

  private static Object neverClaim() {
    Pipeline pipeline = pipeline();
    pipeline.apply(Create.of(0)).apply("Stuck", ParDo.of(new NeverClaim()));
    return pipeline.run();
  }

  private static Pipeline ticker() {
    Pipeline pipeline = pipeline("--blockOnRun=false");
    pipeline
        .apply(GenerateSequence.from(0).withRate(1, Duration.millis(10)))
        .apply(ParDo.of(new Count()));
    return pipeline;
  }

  private static Object pollAndCancel() throws Exception {
    PipelineResult result = ticker().run();
    while (counted(result) < 3) {
      Thread.sleep(1);
    }
    return List.of(
        result.getState(), result.cancel(), result.waitUntilFinish(), counted(result) >= 3);
  }

  private static Object waitAndCancel() throws Exception {
    PipelineResult result = ticker().run();
    return result.waitUntilFinish(Duration.standardSeconds(3)) + " " + result.cancel();
  }

  private static Object cancelFromThread() throws Exception {
    ticks = new CountDownLatch(3);
    PipelineResult result = ticker().run();
    CompletableFuture<PipelineResult.State> end =
        CompletableFuture.supplyAsync(result::waitUntilFinish);
    ticks.await();
    return List.of(result.cancel(), end.get());
  }

  private static long counted(PipelineResult result) {
    long sum = 0;
    for (var counter :
        result.metrics().queryMetrics(MetricsFilter.builder().build()).getCounters()) {
      sum += counter.getName().getName().equals("ticks") ? counter.getCommitted() : 0;
    }
    return sum;
  }

  private static String orderOf(int seed) {
    ORDER.setLength(0);
    Pipeline pipeline = pipeline("--lowtideFaults", "--lowtideSeed=" + seed);
    pipeline
        .apply(Create.of(List.of("abcdefghijklmnop".split(""))))
        .apply(MapElements.into(TypeDescriptors.integers()).via(it -> ORDER.append(it).length()));
    pipeline.run();
    return ORDER.toString();
  }

  static class Count extends DoFn<Long, Void> {
    @ProcessElement
    public void process() {
      Metrics.counter("lone", "ticks").inc();
      ticks.countDown();
    }
  }

  @DoFn.BoundedPerElement
  static class NeverClaim extends DoFn<Integer, Void> {
    @GetInitialRestriction
    public OffsetRange offsets() {
      return new OffsetRange(0, 1);
    }

    @ProcessElement
    public ProcessContinuation process(RestrictionTracker<OffsetRange, Long> tracker) {
      return ProcessContinuation.resume().withResumeDelay(Duration.standardSeconds(1));
    }
  }
}
