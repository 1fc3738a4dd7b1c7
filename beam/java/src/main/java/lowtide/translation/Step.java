package lowtide.translation;

import java.util.ArrayList;
import java.util.List;
import lowtide.connectors.PubsubRead;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.values.PCollectionView;

/** As the model's Step, in beam/model/pipeline.h, with what the SDK needs to run it. */
public final class Step implements Program.Transform {
  /** As the model's Role. */
  public enum Role {
    IMPULSE,
    TEST_STREAM,
    TOPIC_READ,
    FLATTEN,
    RESHUFFLE,
    GROUP,
    PLAIN,
    STATEFUL,
    SPLITTABLE
  }

  /** What it does to its elements, if the SDK does it. */
  public enum Work {
    NONE,
    PAR_DO,
    ASSIGN_WINDOWS,
    SPLIT_RESTRICTION,
    TO_ACCUMULATORS,
    PRECOMBINE,
    MERGE_ACCUMULATORS
  }

  /** The view is of the collection. */
  public record SideInput(PCollectionView<?> view, Elements elements) {}

  public final int id;
  public final Role role;
  public final Work work;
  public final List<Elements> inputs = new ArrayList<>();

  /** A ParDo's are in the order of its tags. */
  public final List<Elements> outputs = new ArrayList<>();

  public final List<SideInput> sideInputs = new ArrayList<>();
  public String label;
  public String assertion = "";
  public boolean attached;
  public ParDoSpec parDo;
  public byte[] combineFn;
  public TestStream<?> testStream;
  public PubsubRead pubsubRead;

  Step(int id, Role role, Work work, String label) {
    this.id = id;
    this.role = role;
    this.work = work;
    this.label = label;
  }

  public Elements input() {
    return inputs.get(0);
  }

  public Elements output() {
    return outputs.get(0);
  }

  public boolean isOperation() {
    return work != Work.NONE;
  }
}
