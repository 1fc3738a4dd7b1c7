package lowtide.runner;

import java.util.HashMap;
import java.util.Map;
import lowtide.translation.Elements;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.DoFnOutputReceivers;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.reflect.DoFnInvoker;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.util.OutputBuilderSupplier;
import org.apache.beam.sdk.util.OutputBuilderSuppliers;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.ValueKind;
import org.apache.beam.sdk.values.WindowedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.joda.time.format.PeriodFormat;

/** What the methods of a DoFn without state or restrictions can ask for. */
class DoFnArguments extends DoFnInvoker.BaseArgumentProvider<Object, Object> {
  /** The element, or for a callback one that stands for its window and output timestamp. */
  WindowedValue<?> current;

  final DoFnOperation operation;
  final DoFnContexts contexts;

  DoFnArguments(DoFnOperation operation) {
    this.operation = operation;
    this.contexts = new DoFnContexts(this);
  }

  /** Refuses an output that is too far before the current element, or after the end of time. */
  void checkTimestamp(String what, Instant timestamp) {
    @SuppressWarnings("deprecation")
    Duration skew = operation.fn.getAllowedTimestampSkew();
    long behind = current.getTimestamp().getMillis() - timestamp.getMillis();
    if (behind > skew.getMillis() || timestamp.isAfter(BoundedWindow.TIMESTAMP_MAX_VALUE)) {
      // Programs match these words, which are those of Beam's runners.
      throw new IllegalArgumentException(
          String.format(
              "Cannot output %s %s. Output timestamps must be no earlier than the timestamp of the"
                  + " current input (%s) minus the allowed skew (%s) and no later than %s. The DoFn"
                  + " sets the skew with getAllowedTimestampSkew().",
              what,
              timestamp,
              current.getTimestamp(),
              skew.getMillis() >= Integer.MAX_VALUE
                  ? skew
                  : PeriodFormat.getDefault().print(skew.toPeriod()),
              BoundedWindow.TIMESTAMP_MAX_VALUE));
    }
  }

  private OutputBuilderSupplier builders() {
    return OutputBuilderSuppliers.supplierForElement(current);
  }

  @Override
  public String getErrorContext() {
    return operation.context.step.label;
  }

  @Override
  public PipelineOptions pipelineOptions() {
    return operation.context.options();
  }

  @Override
  public DoFn<Object, Object>.StartBundleContext startBundleContext(DoFn<Object, Object> fn) {
    return contexts.forStart();
  }

  @Override
  public DoFn<Object, Object>.FinishBundleContext finishBundleContext(DoFn<Object, Object> fn) {
    return contexts.forFinish();
  }

  @Override
  public DoFn<Object, Object>.ProcessContext processContext(DoFn<Object, Object> fn) {
    return contexts.forElement();
  }

  @Override
  public Object element(DoFn<Object, Object> fn) {
    return current.getValue();
  }

  @Override
  @SuppressWarnings("unchecked")
  public Object schemaElement(int index) {
    return ((SerializableFunction<Object, ?>)
            operation.spec.schemas().getElementConverters().get(index))
        .apply(current.getValue());
  }

  @Override
  public Object key() {
    return ((KV<?, ?>) current.getValue()).getKey();
  }

  @Override
  public Instant timestamp(DoFn<Object, Object> fn) {
    return current.getTimestamp();
  }

  @Override
  public BoundedWindow window() {
    return current.getWindows().iterator().next();
  }

  @Override
  public PaneInfo paneInfo(DoFn<Object, Object> fn) {
    return current.getPaneInfo();
  }

  @Override
  public String currentRecordId(DoFn<Object, Object> fn) {
    return current.getRecordId();
  }

  @Override
  public Long currentRecordOffset(DoFn<Object, Object> fn) {
    return current.getRecordOffset();
  }

  @Override
  public CausedByDrain causedByDrain(DoFn<Object, Object> fn) {
    return current.causedByDrain();
  }

  @Override
  public ValueKind valueKind(DoFn<Object, Object> fn) {
    return current.getValueKind();
  }

  @Override
  public Object sideInput(String tag) {
    PCollectionView<?> view = operation.spec.views().get(tag);
    if (view == null) {
      throw new IllegalArgumentException("calling sideInput() with unknown view '" + tag + "'");
    }
    return operation.context.sideInput(view, window());
  }

  @Override
  public DoFn.OutputReceiver<Object> outputReceiver(DoFn<Object, Object> fn) {
    return DoFnOutputReceivers.windowedReceiver(contexts.forElement(), builders(), null);
  }

  @Override
  public DoFn.OutputReceiver<Row> outputRowReceiver(DoFn<Object, Object> fn) {
    return DoFnOutputReceivers.rowReceiver(
        contexts.forElement(),
        builders(),
        null,
        (SchemaCoder<?>) operation.context.step.output().coder());
  }

  @Override
  public DoFn.MultiOutputReceiver taggedOutputReceiver(DoFn<Object, Object> fn) {
    Map<TupleTag<?>, Coder<?>> coders = new HashMap<>();
    for (Elements output : operation.context.step.outputs) {
      coders.put(operation.spec.tags().get(coders.size()), output.coder());
    }
    return DoFnOutputReceivers.windowedMultiReceiver(contexts.forElement(), builders(), coders);
  }

  @Override
  public DoFn.BundleFinalizer bundleFinalizer() {
    return (expiry, callback) ->
        operation.context.instance.afterCommit(operation.context, callback);
  }
}
