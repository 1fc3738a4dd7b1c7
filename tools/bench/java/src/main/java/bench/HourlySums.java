package bench;

import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** A small pipeline, built and run as many times as its argument says. */
public final class HourlySums {
  private HourlySums() {}

  static final class Parse extends DoFn<String, KV<String, Integer>> {
    @ProcessElement
    public void process(@Element String line, OutputReceiver<KV<String, Integer>> out) {
      String[] fields = line.split(",");
      out.outputWithTimestamp(
          KV.of(fields[0], Integer.parseInt(fields[1])),
          Instant.ofEpochSecond(Long.parseLong(fields[2])));
    }
  }

  static final class Format extends DoFn<KV<String, Integer>, String> {
    @ProcessElement
    public void process(@Element KV<String, Integer> sum, OutputReceiver<String> out) {
      out.output(sum.getKey() + ": " + sum.getValue());
    }
  }

  public static void main(String[] arguments) {
    List<String> lines = new ArrayList<>();
    for (int sale = 0; sale < 100; sale++) {
      lines.add("shop" + sale % 5 + "," + sale + "," + sale * 120);
    }
    for (int left = arguments.length == 0 ? 1 : Integer.parseInt(arguments[0]); left > 0; left--) {
      Pipeline pipeline = Pipeline.create();
      pipeline
          .apply(Create.of(lines))
          .apply(ParDo.of(new Parse()))
          .apply(Window.into(FixedWindows.of(Duration.standardHours(1))))
          .apply(Sum.integersPerKey())
          .apply(ParDo.of(new Format()));
      pipeline.run().waitUntilFinish();
    }
  }
}
