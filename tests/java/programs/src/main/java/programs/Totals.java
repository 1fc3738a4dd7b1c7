package programs;

import java.util.List;
import java.util.Locale;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TypeDescriptors;

/** A main class. It counts the words of --input into --output. */
public final class Totals {
  private Totals() {}

  public interface Options extends PipelineOptions {
    String getInput();

    void setInput(String input);

    String getOutput();

    void setOutput(String output);

    @Default.Enum("LOWER")
    Case getCase();

    void setCase(Case wanted);
  }

  public enum Case {
    LOWER,
    UPPER
  }

  public static void main(String[] arguments) {
    PipelineOptionsFactory.register(Options.class);
    Options options = PipelineOptionsFactory.fromArgs(arguments).withValidation().as(Options.class);
    Pipeline pipeline = Pipeline.create(options);
    pipeline
        .apply(TextIO.read().from(options.getInput()))
        .apply(WithKeys.<String, String>of(word -> word).withKeyType(TypeDescriptors.strings()))
        .apply(GroupByKey.create())
        .apply(
            "Count",
            ParDo.of(
                new DoFn<KV<String, Iterable<String>>, String>() {
                  @ProcessElement
                  public void process(ProcessContext context) {
                    boolean upper =
                        context.getPipelineOptions().as(Options.class).getCase() == Case.UPPER;
                    String word = context.element().getKey();
                    // Not every runner's group is a list.
                    context.output(
                        (upper ? word.toUpperCase(Locale.ROOT) : word)
                            + " "
                            + ((List<String>) context.element().getValue()).size());
                  }
                }))
        .apply(TextIO.write().to(options.getOutput()).withoutSharding());
    System.exit(pipeline.run().waitUntilFinish() == PipelineResult.State.DONE ? 0 : 1);
  }
}
