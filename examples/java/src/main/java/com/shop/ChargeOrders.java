package com.shop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;

/** Charges each order under a key made on the spot, so a bundle that is retried charges again. */
public final class ChargeOrders {
  private static final List<String> ORDERS = List.of("order-1", "order-2", "order-3");

  private ChargeOrders() {}

  public static void main(String[] arguments) throws IOException {
    JobOptions options = PipelineOptionsFactory.fromArgs(arguments).as(JobOptions.class);
    Path ledger = Files.createTempDirectory("ledger");
    Pipeline pipeline = Pipeline.create(options);
    charge(pipeline, ORDERS, ledger, options.isFixed());
    pipeline.run().waitUntilFinish();

    List<String> charged = chargedIn(ledger);
    if (!charged.equals(ORDERS)) {
      throw new IllegalStateException("The ledger does not match the orders: " + charged);
    }
  }

  static void charge(Pipeline pipeline, List<String> orders, Path ledger, boolean fixed) {
    pipeline
        .apply("Orders", Create.of(orders))
        .apply("Charge", ParDo.of(new Charge(ledger.toString(), fixed)));
  }

  static List<String> chargedIn(Path ledger) throws IOException {
    List<String> orders = new ArrayList<>();
    try (Stream<Path> entries = Files.list(ledger)) {
      for (Path entry : entries.toList()) {
        orders.add(Files.readString(entry));
      }
    }
    return orders.stream().sorted().toList();
  }

  /** The ledger stands for a payment service, which takes each idempotency key once. */
  static class Charge extends DoFn<String, Void> {
    private final String ledger;
    private final boolean fixed;

    Charge(String ledger, boolean fixed) {
      this.ledger = ledger;
      this.fixed = fixed;
    }

    @ProcessElement
    public void process(@Element String order) throws IOException {
      String idempotencyKey = fixed ? order : UUID.randomUUID().toString();
      Files.writeString(Path.of(ledger, idempotencyKey), order);
    }
  }
}
