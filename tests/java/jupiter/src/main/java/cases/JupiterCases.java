package cases;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeout;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(PipelineExtension.class)
public class JupiterCases extends Inherited {
  private int sum;

  static void expectSum(int expected) {
    Pipeline pipeline = Pipeline.create();
    PAssert.thatSingleton(pipeline.apply(Create.of(1, 2)).apply(Sum.integersGlobally()))
        .isEqualTo(expected);
    pipeline.run();
  }

  @BeforeEach
  void setUp() {
    sum = 3;
  }

  @Test
  void fails() {
    expectSum(sum);
    assertEquals(4, sum);
  }

  @Test
  void expectsFailure(TestPipeline pipeline) {
    pipeline
        .apply(Create.of(0))
        .apply(MapElements.into(TypeDescriptors.integers()).via(n -> 1 / n));
    assertThrows(Pipeline.PipelineExecutionException.class, pipeline::run);
  }

  @Test
  void writes(TestPipeline pipeline, @TempDir Path folder) throws IOException {
    pipeline.apply(Create.of("a")).apply(TextIO.write().to(folder + "/out").withoutSharding());
    pipeline.run();
    assertEquals(List.of("a"), Files.readAllLines(folder.resolve("out")));
  }

  @Test
  @Timeout(1)
  void outlastsTimeouts() {
    assertTimeout(Duration.ofSeconds(1), () -> Thread.sleep(60_000));
    assertTimeoutPreemptively(Duration.ofSeconds(1), () -> Thread.sleep(60_000));
    assertEquals("value", assertTimeout(Duration.ofSeconds(1), () -> "value"));
    expectSum(sum);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 3})
  void sums(int expected) {
    expectSum(expected);
  }

  @TestFactory
  Stream<DynamicTest> made() {
    return Stream.of(3, 4).map(n -> DynamicTest.dynamicTest("sum", () -> expectSum(n)));
  }

  @Test
  @Disabled
  void disabled() {
    expectSum(0);
  }

  @Test
  @EnabledIfSystemProperty(named = "absent", matches = "yes", disabledReason = "not asked for")
  void conditional() {
    expectSum(0);
  }

  @Test
  void assumedAway() {
    assumeTrue(false, "no database");
  }

  @org.junit.Test
  public void ofJunit4() {
    expectSum(3);
  }

  @Nested
  class Inner {
    @Test
    void seesOuterSetUp() {
      expectSum(sum);
    }
  }

  static class FailingTearDown {
    @Test
    void passesItself() {
      expectSum(3);
    }

    @AfterEach
    void tearDown() {
      throw new IllegalStateException("left open");
    }
  }

  static class CasesFromSetUp {
    private static final List<Integer> SUMS = new ArrayList<>(List.of(3));

    @BeforeAll
    static void addCase() {
      SUMS.add(4);
    }

    static List<Integer> sums() {
      return SUMS;
    }

    @ParameterizedTest
    @MethodSource("sums")
    void each(int expected) {
      expectSum(expected);
    }
  }
}
