package lowtide.runner;

import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.WindowedValue;

/** Turns an element into its first restrictions. Its DoFn is never in a bundle. */
final class SplitRestrictionOperation extends DoFnOperation {
  private final List<Object> parts = new ArrayList<>();

  SplitRestrictionOperation(StepContext context) {
    super(context);
  }

  @Override
  DoFnArguments newArguments() {
    return new RestrictionArguments(this);
  }

  @Override
  public void startBundle() {}

  @Override
  public void finishBundle() {}

  @Override
  public void process(WindowedValue<?> element) {
    RestrictionArguments whole = (RestrictionArguments) arguments;
    for (WindowedValue<?> one : element.explodeWindows()) {
      whole.current = one;
      whole.restriction = invoker.invokeGetInitialRestriction(whole);
      whole.estimatorState = invoker.invokeGetInitialWatermarkEstimatorState(whole);
      parts.clear();
      invoker.invokeSplitRestriction(whole);
      parts.forEach(part -> context.emit(0, whole.pack(part, whole.estimatorState, 0)));
    }
  }

  @Override
  void output(TupleTag<?> tag, WindowedValue<?> part) {
    parts.add(part.getValue());
  }
}
