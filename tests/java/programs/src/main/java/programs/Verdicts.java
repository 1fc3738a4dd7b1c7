package programs;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.metrics.MetricNameFilter;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Assume;
import org.junit.Ignore;
import org.junit.Rule;
import org.junit.Test;

/**
 * One program for each way to end. A comment that ends a line names the test that it is blamed in.
 */
public class Verdicts implements Serializable {
  private static final long serialVersionUID = 1L;

  @Rule
  public final transient TestPipeline pipeline =
      TestPipeline.create().enableAbandonedNodeEnforcement(false);

  static final class Parse extends DoFn<String, Integer> {
    @ProcessElement
    public void process(@Element String text, OutputReceiver<Integer> out) {
      out.output(Integer.parseInt(text)); // userError
    }
  }

  @Test(timeout = 1)
  public void passes() {
    PAssert.that(pipeline.apply(Create.of("1", "2")).apply(ParDo.of(new Parse())))
        .containsInAnyOrder(1, 2);
    pipeline.run();
  }

  @Test
  public void failedAssertion() {
    PAssert.that(pipeline.apply(Create.of(1, 2))).containsInAnyOrder(1, 3); // failedAssertion
    pipeline.run();
  }

  @Test
  public void userError() {
    pipeline.apply(Create.of("1", "two")).apply("Parse", ParDo.of(new Parse()));
    pipeline.run();
  }

  @Test
  public void expectedError() {
    pipeline.apply(Create.of("two")).apply(ParDo.of(new Parse()));
    Exception thrown = assertThrows(Pipeline.PipelineExecutionException.class, pipeline::run);
    assertEquals(NumberFormatException.class, thrown.getCause().getClass());
  }

  @Test
  public void failsAfterItsPipeline() {
    pipeline.apply(Create.of(1));
    assertEquals(PipelineResult.State.FAILED, pipeline.run().getState()); // failsAfterItsPipeline
  }

  @Test
  public void sleepsForEver() {
    pipeline
        .apply(Create.of(1))
        .apply(
            "Nap",
            ParDo.of(
                new DoFn<Integer, Void>() {
                  @ProcessElement
                  public void process() throws InterruptedException {
                    new CountDownLatch(1).await(); // sleepsForEver
                  }
                }));
    pipeline.run();
  }

  @Test
  public void stateInSessions() {
    pipeline
        .apply(Create.of(KV.of("a", 1)))
        .apply(Window.into(Sessions.withGapDuration(Duration.standardMinutes(1))))
        .apply("Keep", ParDo.of(new Warnings.Buffer()));
    pipeline.run();
  }

  @Test
  public void watchesAndCancels() throws Exception {
    Pipeline endless =
        Pipeline.create(PipelineOptionsFactory.fromArgs("--blockOnRun=false").create());
    endless
        .apply(GenerateSequence.from(0).withRate(1, Duration.standardMinutes(1)))
        .apply(
            ParDo.of(
                new DoFn<Long, Void>() {
                  @ProcessElement
                  public void process() {
                    Metrics.counter("ticks", "seen").inc();
                  }
                }));
    PipelineResult result = endless.run();
    assertNull(result.waitUntilFinish(Duration.standardMinutes(5)));
    Thread.sleep(330_000);
    long seen =
        result
            .metrics()
            .queryMetrics(
                MetricsFilter.builder()
                    .addNameFilter(MetricNameFilter.named("ticks", "seen"))
                    .build())
            .getCounters()
            .iterator()
            .next()
            .getCommitted();
    assertEquals(11, seen);
    assertEquals(PipelineResult.State.CANCELLED, result.cancel());
  }

  /** A late signal belongs to its window until that expires, so the main input waits as long. */
  @Test
  public void waitsForALateSignal() {
    Instant start = new Instant(0);
    Window<Integer> minutes =
        Window.<Integer>into(FixedWindows.of(Duration.standardMinutes(1)))
            .withAllowedLateness(Duration.standardMinutes(5))
            .discardingFiredPanes();
    List<String> order = Order.SEEN;
    PCollection<Integer> signal =
        pipeline
            .apply(
                "Signal",
                TestStream.create(VarIntCoder.of())
                    .advanceWatermarkTo(start.plus(Duration.standardMinutes(2)))
                    .addElements(TimestampedValue.of(1, start))
                    .advanceWatermarkToInfinity())
            .apply("Signal windows", minutes)
            .apply("Write", ParDo.of(new Order("signal")));
    pipeline
        .apply("Main", Create.timestamped(TimestampedValue.of(1, start)))
        .apply("Main windows", minutes)
        .apply(Wait.on(signal))
        .apply("Read", ParDo.of(new Order("main")));
    pipeline.run();
    assertEquals(List.of("signal", "main"), order);
  }

  static final class Order extends DoFn<Integer, Integer> {
    static final List<String> SEEN = new ArrayList<>();
    private final String name;

    Order(String name) {
      this.name = name;
    }

    @ProcessElement
    public void process(@Element Integer element, OutputReceiver<Integer> out) {
      SEEN.add(name);
      out.output(element);
    }
  }

  @Test
  public void runsNoPipeline() {
    assertNotNull(pipeline);
  }

  @Test
  public void skipped() {
    Assume.assumeTrue("not today", false);
  }

  @Ignore
  @Test
  public void disabled() {
    throw new AssertionError();
  }
}
