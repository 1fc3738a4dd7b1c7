package jobs;

import com.google.protobuf.StringValue;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubIO;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubMessage;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Instant;
import org.junit.Test;

/** Each writes the topic "out". */
public class PubsubJobs {
  private static final String OUT = "projects/my-shop/topics/out";

  private static void runInto(PubsubIO.Write<String> write, PCollection<String> values) {
    values.apply("Write", write.to(OUT));
    values.getPipeline().run().waitUntilFinish();
  }

  @Test
  public void strings() {
    PCollection<String> words =
        Jobs.pipeline()
            .apply("Read", PubsubIO.readStrings().fromTopic("projects/my-shop/topics/words"));
    runInto(
        PubsubIO.writeStrings().withIdAttribute("id").withTimestampAttribute("at"),
        Jobs.countEachMinute(words));
  }

  @Test
  public void attributes() {
    PCollection<PubsubMessage> messages =
        Jobs.pipeline()
            .apply(
                "Read",
                PubsubIO.readMessagesWithAttributesAndMessageId()
                    .fromSubscription("projects/my-shop/subscriptions/stamped")
                    .withIdAttribute("id")
                    .withTimestampAttribute("at"));
    runInto(PubsubIO.writeStrings(), messages.apply(ParDo.of(new Describe())));
  }

  private static final class Describe extends DoFn<PubsubMessage, String> {
    @ProcessElement
    public void process(
        @Element PubsubMessage message, @Timestamp Instant at, OutputReceiver<String> out) {
      out.output(message.getMessageId() + " " + message.getAttribute("id") + " " + at);
    }
  }

  @Test
  public void protosThenAvro() {
    String protos = "projects/my-shop/topics/protos";
    Pipeline first = Jobs.pipeline();
    first
        .apply(Create.of(StringValue.of("north")))
        .apply(PubsubIO.writeProtos(StringValue.class).to(protos));
    first.run().waitUntilFinish();

    Pipeline second = Jobs.pipeline();
    Jobs.format(
            second.apply(
                PubsubIO.readProtos(StringValue.class)
                    .fromSubscription("projects/my-shop/subscriptions/protos")),
            StringValue::getValue)
        .apply(PubsubIO.writeAvros(String.class).to("projects/my-shop/topics/avros"));
    runInto(
        PubsubIO.writeStrings(),
        second.apply(
            PubsubIO.readAvros(String.class)
                .fromSubscription("projects/my-shop/subscriptions/avros")));
  }
}
