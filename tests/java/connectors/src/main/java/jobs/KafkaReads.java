package jobs;

import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.joda.time.Duration;
import org.junit.Test;

/** Each reads a feed in one of the ways that KafkaIO has, and writes the topic "out". */
public class KafkaReads {
  private static final String SPLITTABLE = "--experiments=use_sdf_read";

  private static void count(KafkaIO.Read<String, String> read, String... arguments) {
    Jobs.runInto("out", Jobs.countEachMinute(Jobs.values(Jobs.pipeline(arguments), read)));
  }

  @Test
  public void legacy() {
    count(Jobs.read("words"));
  }

  @Test
  public void splittable() {
    count(Jobs.read("words"), SPLITTABLE);
  }

  @Test
  public void legacyCreateTime() {
    count(Jobs.read("words").withCreateTime(Duration.standardSeconds(5)));
  }

  @Test
  public void splittableLogAppendTime() {
    count(
        Jobs.read("words")
            .withLogAppendTime()
            .withConsumerFactoryFn(config -> new KafkaConsumer<>(config)),
        SPLITTABLE);
  }
}
