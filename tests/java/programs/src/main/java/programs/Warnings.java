package programs;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.schemas.JavaFieldSchema;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;
import org.apache.beam.sdk.schemas.transforms.Group;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.WithFailures;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.Rule;
import org.junit.Test;

/** Programs without assertions, each with a bug that a sweep warns of, and some without any. */
public class Warnings implements Serializable {
  private static final long serialVersionUID = 1L;

  @Rule public final transient TestPipeline pipeline = TestPipeline.create();

  /** It emits each key's values in threes, and never the rest. */
  static final class Buffer extends DoFn<KV<String, Integer>, Integer> {
    @StateId("held")
    private final StateSpec<BagState<Integer>> held = StateSpecs.bag();

    @ProcessElement
    public void process(
        @Element KV<String, Integer> pair,
        @StateId("held") BagState<Integer> bag,
        OutputReceiver<Integer> out) {
      bag.add(pair.getValue());
      List<Integer> values = new ArrayList<>();
      bag.read().forEach(values::add);
      if (values.size() == 3) {
        out.output(values.size());
        bag.clear();
      }
    }
  }

  @Test
  public void leavesRecordsBuffered() {
    pipeline
        .apply(Create.of(2, 3, 4, 5, 6))
        .apply(WithKeys.of("key"))
        .apply("Threes", ParDo.of(new Buffer()));
    pipeline.run();
  }

  public static final class Basket implements Serializable {
    private static final long serialVersionUID = 1L;
    int items;
  }

  @Test
  public void mutatesItsInput() {
    pipeline
        .apply(Create.of(new Basket(), new Basket()))
        .apply(
            "Fill",
            ParDo.of(
                new DoFn<Basket, Integer>() {
                  @ProcessElement
                  public void process(@Element Basket basket, OutputReceiver<Integer> out) {
                    out.output(++basket.items);
                  }
                }));
    pipeline.run();
  }

  @Test
  public void sortsItsInput() {
    List<Integer> numbers = new ArrayList<>(List.of(3, 1, 2));
    pipeline
        .apply(Create.of(List.of(numbers)).withCoder(ListCoder.of(VarIntCoder.of())))
        .apply(
            "Least",
            MapElements.into(TypeDescriptors.integers())
                .via(
                    list -> {
                      list.sort(null);
                      return list.get(0);
                    }));
    pipeline.run();
  }

  @Test
  public void countsInAField() {
    pipeline
        .apply(Create.of("a", "b", "c", "d", "e", "f"))
        .apply(
            "Number",
            ParDo.of(
                new DoFn<String, String>() {
                  private int next;

                  @ProcessElement
                  public void process(@Element String text, OutputReceiver<String> out) {
                    out.output(text + next++);
                  }
                }));
    pipeline.run();
  }

  @Test
  public void appendsToAFile() {
    String ledger = System.getProperty("java.io.tmpdir") + "/ledger.txt";
    pipeline
        .apply(Create.of("a", "b", "c"))
        .apply(
            "Append",
            ParDo.of(
                new DoFn<String, Void>() {
                  @ProcessElement
                  public void process(@Element String text) throws IOException {
                    Files.writeString(
                        Path.of(ledger),
                        text + "\n",
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
                  }
                }));
    pipeline.run();
  }

  @Test
  public void throwsInTeardown() {
    pipeline
        .apply(Create.of(1))
        .apply(
            "Close",
            ParDo.of(
                new DoFn<Integer, Void>() {
                  @ProcessElement
                  public void process() {}

                  @Teardown
                  public void tearDown() {
                    throw new IllegalStateException("already closed");
                  }
                }));
    pipeline.run();
  }

  @Test
  public void resumesTooEarly() {
    pipeline.apply("Numbers", Read.from(new Inputs.RepeatingSource()));
    pipeline.run();
  }

  /** Beam takes a file's time, a thread's id and a lambda's address from the JVM. */
  @Test
  public void repeatsInAnyJvm() throws IOException {
    Path file = Files.writeString(Files.createTempFile("lines", ".txt"), "a b\nc\n");
    Path copy = Files.copy(file, Path.of(file + ".copy"), StandardCopyOption.COPY_ATTRIBUTES);
    assertEquals(file.toFile().lastModified(), Files.getLastModifiedTime(copy).toMillis());
    PCollection<KV<String, Integer>> counts =
        pipeline
            .apply(TextIO.read().from(file.toString()))
            .apply(
                "Parse",
                MapElements.into(TypeDescriptor.of(Inputs.Sentence.class))
                    .via(Inputs.Sentence::new))
            .apply(MapElements.into(TypeDescriptors.integers()).via(Inputs.Sentence::countWords))
            .apply(WithKeys.of("key"));
    counts.apply(GroupIntoBatches.<String, Integer>ofSize(2).withShardedKey());
    counts.apply(Combine.<String, Integer>perKey((Integer left, Integer right) -> left + right));
    counts.apply(Combine.<String, Integer>perKey((Iterable<Integer> all) -> 0));
    pipeline.run();
  }

  @Test
  public void keepsStackTraces() {
    pipeline
        .apply(Create.of("1", "two", "3"))
        .apply(
            MapElements.into(TypeDescriptors.integers())
                .via((String text) -> Integer.parseInt(text))
                .exceptionsVia(new WithFailures.ExceptionAsMapHandler<String>() {}));
    pipeline.run();
  }

  @DefaultSchema(JavaFieldSchema.class)
  public static final class Sale {
    public String shop;
    public int cents;
  }

  private static int runs;

  /** Schemas, serialized elements, a file sink and a static field, which each run must find new. */
  @Test
  public void hasNoBug() {
    assertEquals(0, runs++);
    PCollection<Sale> sales =
        pipeline
            .apply(Create.of(1, 2, 3, 4, 5, 6))
            .apply(
                "Sell",
                ParDo.of(
                    new DoFn<Integer, Sale>() {
                      @ProcessElement
                      public void process(@Element Integer number, OutputReceiver<Sale> out) {
                        Sale sale = new Sale();
                        sale.shop = "shop" + number % 2;
                        sale.cents = number;
                        out.output(sale);
                      }
                    }));
    sales
        .apply(Group.<Sale>byFieldNames("shop").aggregateField("cents", Sum.ofIntegers(), "total"))
        .apply(
            MapElements.into(TypeDescriptors.strings())
                .via(row -> row.getRow("value").getInt32("total").toString()))
        .apply(TextIO.write().to(System.getProperty("java.io.tmpdir") + "/totals"));
    pipeline
        .apply("Baskets", Create.of(new Basket(), new Basket()))
        .apply(Reshuffle.viaRandomKey())
        .apply(Count.globally());
    pipeline.run();
  }
}
