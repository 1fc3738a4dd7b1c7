package com.shop;

import static org.junit.Assume.assumeTrue;

import java.util.List;
import lowtide.junit.LowtideRule;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Create;
import org.junit.ClassRule;
import org.junit.Ignore;
import org.junit.Rule;
import org.junit.Test;
import org.junit.experimental.runners.Enclosed;
import org.junit.rules.Timeout;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** It is added to a copy of examples/java. */
@RunWith(Enclosed.class)
public class RuleTest {
  public static class WithinTestPipeline {
    @Rule(order = 0)
    public final transient TestPipeline pipeline = TestPipeline.create();

    @Rule(order = 1)
    public final LowtideRule lowtide = LowtideRule.create();

    @Test
    public void hangsAsAccepted() {
      CopyLog.read(pipeline, false);
      pipeline.run();
    }
  }

  @RunWith(Parameterized.class)
  public static class AroundTestPipeline {
    @ClassRule
    @Rule(order = 1)
    public static final LowtideRule LOWTIDE = LowtideRule.create();

    @Rule(order = 0)
    public final Timeout timeout = Timeout.seconds(2);

    @Rule(order = 2)
    public final transient TestPipeline pipeline = TestPipeline.create();

    @Parameterized.Parameter public String word;

    @Parameterized.Parameters(name = "{0}")
    public static List<String> words() {
      return List.of("right", "it's <wrong>", "skip");
    }

    @Test
    public void holds() {
      assumeTrue("not today", !word.equals("skip"));
      PAssert.that(pipeline.apply(Create.of("right"))).containsInAnyOrder(word);
      pipeline.run();
    }

    @Test
    @Ignore
    public void ignored() {}
  }
}
