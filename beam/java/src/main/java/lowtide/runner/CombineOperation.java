package lowtide.runner;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import lowtide.translation.Coders;
import lowtide.translation.Step;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.state.StateContext;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.CombineWithContext;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.util.CombineFnUtil;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.WindowedValue;

/** Either half of a lifted combine. */
final class CombineOperation implements Operation {
  private final StepContext context;
  private final Map<List<Object>, Partial> partials = new LinkedHashMap<>();
  private Combine.CombineFn<Object, Object, Object> fn;

  /** What a bundle has had of one key in one window. */
  private static final class Partial {
    WindowedValue<?> earliest;
    Object accumulator;
  }

  CombineOperation(StepContext context) {
    this.context = context;
  }

  @Override
  public void setUp() {
    fn =
        bind(
            SerializableUtils.deserializeFromByteArray(context.step.combineFn, "CombineFn"),
            context,
            () -> null);
  }

  /** A CombineFn that needs a context gets the step's options and side inputs. */
  @SuppressWarnings("unchecked")
  static <I, A, O> Combine.CombineFn<I, A, O> bind(
      Object fn, StepContext step, Supplier<BoundedWindow> window) {
    if (fn instanceof Combine.CombineFn) {
      return (Combine.CombineFn<I, A, O>) fn;
    }
    return CombineFnUtil.bindContext(
        (CombineWithContext.CombineFnWithContext<I, A, O>) fn,
        new StateContext<>() {
          @Override
          public PipelineOptions getPipelineOptions() {
            return step.options();
          }

          @Override
          public <T> T sideInput(PCollectionView<T> view) {
            return step.sideInput(view, window());
          }

          @Override
          public BoundedWindow window() {
            return window.get();
          }
        });
  }

  @Override
  public void process(WindowedValue<?> element) {
    KV<?, ?> pair = (KV<?, ?>) element.getValue();
    if (context.step.work == Step.Work.MERGE_ACCUMULATORS) {
      emit(element, fn.extractOutput(merge((Iterable<?>) pair.getValue())));
      return;
    }
    for (WindowedValue<?> one : element.explodeWindows()) {
      if (context.step.work == Step.Work.PRECOMBINE) {
        precombine(one, pair);
      } else {
        emit(one, fn.compact(fn.addInput(fn.createAccumulator(), pair.getValue())));
      }
    }
  }

  @Override
  public void finishBundle() {
    partials.values().forEach(partial -> emit(partial.earliest, fn.compact(partial.accumulator)));
    partials.clear();
  }

  private void precombine(WindowedValue<?> element, KV<?, ?> pair) {
    byte[] key =
        Coders.encode(((KvCoder<?, ?>) context.step.input().coder()).getKeyCoder(), pair.getKey());
    Partial partial =
        partials.computeIfAbsent(
            List.of(ByteBuffer.wrap(key), element.getWindows().iterator().next()),
            name -> new Partial());
    partial.accumulator =
        fn.addInput(
            partial.earliest == null ? fn.createAccumulator() : partial.accumulator,
            pair.getValue());
    if (partial.earliest == null
        || element.getTimestamp().isBefore(partial.earliest.getTimestamp())) {
      partial.earliest = element;
    }
  }

  /** In the tree that the model gives: see MergeCall in beam/model/stage_bundle.h. */
  private Object merge(Iterable<?> group) {
    List<Object> accumulators = new ArrayList<>();
    group.forEach(accumulators::add);
    In calls = context.attempt().call(Out.of(FromJvm.MERGE_CALLS).number(accumulators.size()));
    for (List<Integer> call : calls.list(in -> in.list(In::index))) {
      List<Object> parts = new ArrayList<>();
      call.forEach(at -> parts.add(at == 0 ? fn.createAccumulator() : accumulators.get(at - 1)));
      accumulators.add(fn.mergeAccumulators(parts));
    }
    return accumulators.get(accumulators.size() - 1);
  }

  private void emit(WindowedValue<?> like, Object value) {
    context.emit(0, like.withValue(KV.of(((KV<?, ?>) like.getValue()).getKey(), value)));
  }
}
