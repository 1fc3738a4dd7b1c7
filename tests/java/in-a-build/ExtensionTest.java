package com.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import lowtide.junit.LowtideSweep;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Create;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** It is added to a copy of examples/java. */
class ExtensionTest {
  /** Beam's TestPipelineExtension asks this too. */
  @RegisterExtension
  static final BeforeEachCallback ASKS_FOR_RUNNER =
      context -> {
        if (context.getRequiredTestClass() == Swept.class) {
          TestPipeline.testingPipelineOptions().getRunner();
        }
      };

  @Test
  void isNotSwept() {
    assertEquals("surefire", System.getProperty("started.by"));
  }

  @Test
  @LowtideSweep(feeds = "orders=absent.jsonl")
  void lacksItsFeed() {}

  @Nested
  @LowtideSweep
  class Swept {
    private Pipeline pipeline;

    @BeforeEach
    void setUp() {
      pipeline = Pipeline.create();
    }

    @ParameterizedTest
    @ValueSource(strings = {"right", "wrong", "skip"})
    @Timeout(2)
    void holds(String word) {
      assumeTrue(!word.equals("skip"), "not today");
      PAssert.that(pipeline.apply(Create.of("right"))).containsInAnyOrder(word);
      pipeline.run();
    }

    @Test
    void getsPipelineOptions() {
      assertEquals("given", TestPipeline.testingPipelineOptions().getJobName());
    }

    @Test
    @Tag("excluded")
    void isLeftOut() {}
  }
}
