package com.shop;

import lowtide.junit.LowtideRule;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestPipeline;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;

/** JUnit 4. Set FIXED to false to see the hang. */
public class CopyLogTest {
  private static final boolean FIXED = true;

  @ClassRule @Rule public static final LowtideRule LOWTIDE = LowtideRule.create();

  @Rule public final transient TestPipeline pipeline = TestPipeline.create();

  @Test
  public void copiesEachEntry() {
    PAssert.that(CopyLog.read(pipeline, FIXED)).containsInAnyOrder("a", "b", "c");
    pipeline.run();
  }
}
