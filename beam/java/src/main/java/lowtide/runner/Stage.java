package lowtide.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import lowtide.translation.Elements;
import lowtide.translation.Program;
import lowtide.translation.Step;
import lowtide.wire.In;

/**
 * One of the model's fused stages: see beam/model/fusion.h.
 *
 * @param entry the collection that its input records belong to
 * @param codec how those were encoded
 */
record Stage(
    int id,
    Step head,
    String label,
    Elements entry,
    Codec codec,
    List<Step> operations,
    List<Output> outputs) {
  record Output(Elements elements, Codec codec) {}

  /** From what write_plan writes, in beam/java/native/pipeline_reader.cc. */
  static List<Stage> readAll(In in, Program program) {
    Function<In, Step> step = it -> program.steps().get(it.index());
    Function<In, Elements> elements = it -> program.collections().get(it.text());
    Function<In, Codec> codec = it -> new Codec(elements.apply(it), it.flag());
    List<Stage> stages = new ArrayList<>();
    for (int count = in.index(); stages.size() < count; ) {
      stages.add(
          new Stage(
              stages.size(),
              step.apply(in),
              in.text(),
              elements.apply(in),
              codec.apply(in),
              in.list(step),
              in.list(it -> new Output(elements.apply(it), codec.apply(it)))));
    }
    return stages;
  }
}
