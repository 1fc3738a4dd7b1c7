package lowtide.runner;

import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.splittabledofn.WatermarkEstimator;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;

/** What the methods of a splittable DoFn can ask for. */
final class RestrictionArguments extends DoFnArguments {
  Object restriction;
  Object estimatorState;

  /** Null outside processElement, where a method that asks for one gets a new one. */
  RestrictionTracker<?, ?> tracker;

  WatermarkEstimator<?> estimator;

  RestrictionArguments(DoFnOperation operation) {
    super(operation);
  }

  /** As Translator.restrictionCoder encodes it. */
  WindowedValue<?> pack(Object part, Object state, int emptyPolls) {
    return current.withValue(KV.of(KV.of(current.getValue(), emptyPolls), KV.of(part, state)));
  }

  /** Makes it the current element and restriction, and returns its count of empty polls. */
  int unpack(WindowedValue<?> packed) {
    KV<?, ?> pair = (KV<?, ?>) packed.getValue();
    KV<?, ?> element = (KV<?, ?>) pair.getKey();
    current = packed.withValue(element.getKey());
    restriction = ((KV<?, ?>) pair.getValue()).getKey();
    estimatorState = ((KV<?, ?>) pair.getValue()).getValue();
    return (Integer) element.getValue();
  }

  /** The same arguments for another restriction of the element. */
  RestrictionArguments of(Object other) {
    RestrictionArguments copy = new RestrictionArguments(operation);
    copy.current = current;
    copy.restriction = other;
    copy.estimatorState = estimatorState;
    return copy;
  }

  @Override
  public Object restriction() {
    return restriction;
  }

  @Override
  public RestrictionTracker<?, ?> restrictionTracker() {
    return tracker != null ? tracker : operation.invoker.invokeNewTracker(this);
  }

  @Override
  public Object watermarkEstimatorState() {
    return estimatorState;
  }

  @Override
  public WatermarkEstimator<?> watermarkEstimator() {
    return estimator;
  }
}
