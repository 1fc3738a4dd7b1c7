package lowtide.translation;

import java.util.ArrayList;
import java.util.List;
import lowtide.connectors.PubsubRead;
import lowtide.wire.EngineRecord;
import lowtide.wire.EngineWindow;
import lowtide.wire.Out;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.values.PCollectionViews;
import org.apache.beam.sdk.values.TimestampedValue;

/** Writes a program as beam/java/native/pipeline_reader.cc reads it. */
public final class PipelineWriter {
  private PipelineWriter() {}

  /** {@code runner} is the one that the program names. */
  public static Out write(
      Out out, Program program, boolean streaming, boolean batch, String runner) {
    boolean allBounded = batch && program.isUnboundedOnlyByAnnotation();
    out.list(
        program.collections().values(),
        (to, it) ->
            WindowingWriter.write(
                to.text(it.id()).flag(it.bounded() || allBounded), it.windowing()));
    out.list(program.transforms(), PipelineWriter::transform).flag(streaming).text(runner);
    return out.list(program.applied(), PipelineWriter::applied);
  }

  private static void transform(Out out, Program.Transform transform) {
    if (transform instanceof Program.Combine combine) {
      out.flag(true).list(combine.unlifted(), PipelineWriter::step);
      for (Step step :
          List.of(
              combine.toAccumulators(), combine.precombine(), combine.group(), combine.merge())) {
        step(out, step);
      }
    } else {
      step(out.flag(false), (Step) transform);
    }
  }

  private static void step(Out out, Step step) {
    out.number(step.id).number(step.role.ordinal()).text(step.label);
    out.list(step.inputs, PipelineWriter::id).list(step.outputs, PipelineWriter::id);
    out.list(
        step.sideInputs,
        (to, side) ->
            id(to, side.elements())
                .flag(side.view().getViewFn() instanceof PCollectionViews.IsSingletonView));
    boolean runsFn = step.work == Step.Work.PAR_DO;
    out.list(runsFn ? step.parDo.states() : List.of(), Out::text);
    out.list(
        runsFn ? step.parDo.timers() : List.of(),
        (to, family) -> to.text(family.name()).flag(family.domain() == TimeDomain.EVENT_TIME));
    if (step.testStream == null) {
      out.number(0);
    } else {
      out.list(step.testStream.getEvents(), (to, event) -> event(to, event, step.output().coder()));
    }
    out.text(step.assertion).flag(step.attached).flag(step.work == Step.Work.ASSIGN_WINDOWS);
    DoFnSignature signature = runsFn ? step.parDo.signature() : null;
    out.flag(runsFn && signature.onWindowExpiration() != null);
    out.flag(runsFn && signature.processElement().requiresTimeSortedInput());
    out.flag(runsFn && signature.processElement().requiresStableInput());
    out.optional(step.pubsubRead, PubsubRead::write);
  }

  private static void event(Out out, TestStream.Event<?> event, Coder<?> coder) {
    List<TimestampedValue<?>> elements = new ArrayList<>();
    if (event instanceof TestStream.ElementEvent<?> added) {
      added.getElements().forEach(elements::add);
    }
    out.list(
        elements,
        (to, it) ->
            to.record(
                new EngineRecord(
                    new byte[0],
                    Coders.encode(coder, it.getValue()),
                    it.getTimestamp().getMillis(),
                    EngineWindow.GLOBAL,
                    null)));
    out.integer(
        event instanceof TestStream.WatermarkEvent<?> moved
            ? moved.getWatermark().getMillis()
            : EngineWindow.MINUS_INFINITY);
    out.integer(
        event instanceof TestStream.ProcessingTimeEvent<?> passed
            ? passed.getProcessingTimeAdvance().getMillis()
            : 0);
  }

  private static void applied(Out out, Program.Applied it) {
    out.text(it.name()).text(it.place().file()).number(it.place().line());
    out.list(it.outputs(), PipelineWriter::id).flag(it.writes()).text(it.mayDiffer());
  }

  private static Out id(Out out, Elements elements) {
    return out.text(elements.id());
  }
}
