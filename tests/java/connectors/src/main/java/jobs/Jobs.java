package jobs;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.joda.time.Duration;

/** What the jobs share. */
final class Jobs {
  static final String BROKER = "localhost:1";

  private Jobs() {}

  static Pipeline pipeline(String... arguments) {
    return Pipeline.create(PipelineOptionsFactory.fromArgs(arguments).create());
  }

  static KafkaIO.Read<String, String> read(String topic) {
    return KafkaIO.<String, String>read()
        .withBootstrapServers(BROKER)
        .withTopic(topic)
        .withKeyDeserializer(StringDeserializer.class)
        .withValueDeserializer(StringDeserializer.class);
  }

  static KafkaIO.Write<String, String> write(String topic) {
    return KafkaIO.<String, String>write()
        .withBootstrapServers(BROKER)
        .withTopic(topic)
        .withKeySerializer(StringSerializer.class)
        .withValueSerializer(StringSerializer.class);
  }

  static PCollection<String> values(Pipeline pipeline, KafkaIO.Read<String, String> read) {
    return pipeline.apply("Read", read.withoutMetadata()).apply(Values.create());
  }

  static <T> PCollection<String> format(
      PCollection<T> input, SerializableFunction<T, String> text) {
    return input.apply("Format", MapElements.into(TypeDescriptors.strings()).via(text));
  }

  static PCollection<String> countEachMinute(PCollection<String> words) {
    return format(
        words
            .apply(Window.into(FixedWindows.of(Duration.standardMinutes(1))))
            .apply("Count", Count.perElement()),
        count -> count.getKey() + "=" + count.getValue());
  }

  static void runInto(String topic, PCollection<String> values) {
    values.apply("Write", write(topic).values());
    values.getPipeline().run().waitUntilFinish();
  }
}
