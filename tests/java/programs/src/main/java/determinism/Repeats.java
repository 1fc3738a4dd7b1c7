package determinism;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.Serializable;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ProcessFunction;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.Sample;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Correct programs whose records depend on time, chance and threads. */
public class Repeats implements Serializable {
  /** As the DirectRunner has it. */
  public interface Blocking extends PipelineOptions {
    @Default.Boolean(true)
    boolean isBlockOnRun();

    void setBlockOnRun(boolean blocks);
  }

  private static final Random SHARED = new Random();
  private static final ExecutorService POOL = Executors.newFixedThreadPool(3);
  private static final CountDownLatch SEEN = new CountDownLatch(1);

  @Rule public final transient TemporaryFolder folder = new TemporaryFolder();
  private final transient Pipeline pipeline = Pipeline.create();

  static PCollection<String> map(Pipeline pipeline, ProcessFunction<Integer, String> function) {
    return pipeline
        .apply(Create.of(1, 2, 3, 4, 5, 6))
        .apply("Spread", Reshuffle.viaRandomKey())
        .apply("Work", MapElements.into(TypeDescriptors.strings()).via(function));
  }

  /** The shuffle puts the values into the run's digest. */
  private void check(ProcessFunction<Integer, String> function) {
    PCollection<String> made = map(pipeline, function).apply(Reshuffle.viaRandomKey());
    PAssert.thatSingleton(made.apply(Count.globally())).isEqualTo(6L);
    made.apply(Sample.any(2));
    pipeline.run().waitUntilFinish();
  }

  private static <T> T slowly(T value) {
    try {
      Thread.sleep(1000 + SHARED.nextInt(1000));
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return value;
  }

  @Test
  public void clockAndChance() {
    UUID own = UUID.randomUUID();
    check(n -> slowly(own) + " " + UUID.randomUUID() + Instant.now() + Set.of("a", "b", "c"));
  }

  @Test
  public void pools() {
    check(
        n -> {
          Map<Future<Integer>, Integer> futures = new HashMap<>();
          for (int i = 0; i < 3; i++) {
            futures.put(POOL.submit(() -> slowly(SHARED.nextInt())), i);
            futures.put(CompletableFuture.supplyAsync(() -> slowly(n)), i);
          }
          List<Integer> got = new ArrayList<>();
          for (Future<Integer> each : futures.keySet()) {
            got.add(each.get(1, TimeUnit.DAYS));
          }
          return got + " " + IntStream.range(0, 9).parallel().map(Repeats::slowly).findAny();
        });
  }

  private static synchronized String locked() {
    return slowly(System.nanoTime()).toString();
  }

  @Test
  public void sleepsInMonitor() {
    check(n -> locked());
  }

  @Test
  public void files() throws Exception {
    String prefix = folder.getRoot().getCanonicalPath() + "/out";
    assertTrue(prefix, prefix.startsWith(System.getProperty("java.io.tmpdir")));
    map(pipeline, String::valueOf).apply(TextIO.write().to(prefix).withNumShards(1));
    pipeline.run().waitUntilFinish();
    assertEquals(
        6, Files.readAllLines(folder.getRoot().toPath().resolve("out-00000-of-00001")).size());
  }

  @Test
  public void threadCancelsJob() throws Exception {
    pipeline
        .apply(GenerateSequence.from(0).withRate(1, Duration.standardSeconds(1)))
        .apply(
            MapElements.into(TypeDescriptors.longs())
                .via(
                    n -> {
                      if (n == 5) {
                        SEEN.countDown();
                      }
                      return n;
                    }));
    pipeline.getOptions().as(Blocking.class).setBlockOnRun(false);
    PipelineResult result = pipeline.run();
    Future<PipelineResult.State> cancelled =
        POOL.submit(
            () -> {
              SEEN.await();
              return result.cancel();
            });
    assertEquals(PipelineResult.State.CANCELLED, result.waitUntilFinish());
    assertEquals(PipelineResult.State.CANCELLED, cancelled.get());
  }
}
