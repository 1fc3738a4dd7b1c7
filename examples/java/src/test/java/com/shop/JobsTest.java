package com.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import lowtide.junit.LowtideSweep;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JUnit 5. Set FIXED to false to see the double charge, and the drain that never ends. */
@LowtideSweep
class JobsTest {
  private static final boolean FIXED = true;

  private final Pipeline pipeline = Pipeline.create();

  @Test
  void chargesEachOrderOnce(@TempDir Path ledger) throws IOException {
    List<String> orders = List.of("order-1", "order-2", "order-3");
    ChargeOrders.charge(pipeline, orders, ledger, FIXED);
    pipeline.run().waitUntilFinish();
    assertEquals(orders, ChargeOrders.chargedIn(ledger));
  }

  @Test
  @LowtideSweep(seeds = 5, drain = true)
  void tickerCanBeDrained() {
    FollowTicker.read(pipeline, FIXED);
    assertEquals(PipelineResult.State.DONE, pipeline.run().waitUntilFinish());
  }
}
