package jobs;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.extensions.gcp.options.GcpOptions;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.io.gcp.bigquery.BigQueryIO;
import org.apache.beam.sdk.io.gcp.bigtable.BigtableIO;
import org.apache.beam.sdk.io.gcp.spanner.SpannerIO;
import org.apache.beam.sdk.transforms.Create;
import org.junit.Assert;
import org.junit.Test;

/** Each uses a cloud service that has no stand-in. */
public class CloudJobs {
  @Test
  public void bigQuery() {
    Jobs.pipeline().apply("Sales", BigQueryIO.readTableRows().from("shop:sales.orders"));
  }

  @Test
  public void spanner() {
    Jobs.pipeline()
        .apply(
            "Stock",
            SpannerIO.read().withInstanceId("i").withDatabaseId("d").withQuery("SELECT 1"));
  }

  @Test
  public void spannerEmulator() {
    Jobs.pipeline()
        .apply(
            SpannerIO.read()
                .withInstanceId("i")
                .withDatabaseId("d")
                .withQuery("SELECT 1")
                .withEmulatorHost("localhost:1"));
  }

  @Test
  public void bigtable() {
    Jobs.pipeline()
        .apply("Visits", BigtableIO.read().withProjectId("p").withInstanceId("i").withTableId("t"));
  }

  @Test
  public void bucket() {
    Pipeline pipeline = Jobs.pipeline();
    pipeline.apply(Create.of("a")).apply("Save", TextIO.write().to("gs://shop/out"));
    pipeline.run().waitUntilFinish();
  }

  @Test
  public void defaults() {
    Pipeline pipeline = Jobs.pipeline("--tempLocation=gs://shop/tmp");
    GcpOptions options = pipeline.getOptions().as(GcpOptions.class);
    Assert.assertNull(options.getGcpCredential());
    Assert.assertEquals("gs://shop/tmp", options.getGcpTempLocation());
    pipeline.apply(Create.of("a"));
    pipeline.run().waitUntilFinish();
  }
}
