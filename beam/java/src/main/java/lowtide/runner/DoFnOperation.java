package lowtide.runner;

import lowtide.translation.ParDoSpec;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnInvoker;
import org.apache.beam.sdk.transforms.reflect.DoFnInvokers;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.WindowedValue;

/**
 * A ParDo. It is the source of the arguments of its DoFn's methods, through {@link DoFnArguments}.
 */
class DoFnOperation implements Operation {
  final StepContext context;
  final ParDoSpec spec;
  DoFn<Object, Object> fn;
  DoFnInvoker<Object, Object> invoker;
  DoFnArguments arguments;

  DoFnOperation(StepContext context) {
    this.context = context;
    this.spec = context.step.parDo;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void setUp() {
    fn =
        (DoFn<Object, Object>)
            SerializableUtils.deserializeFromByteArray(spec.serializedFn(), "DoFn");
    invoker = DoFnInvokers.invokerFor(fn);
    arguments = newArguments();
    invoker.invokeSetup(arguments);
  }

  DoFnArguments newArguments() {
    return new DoFnArguments(this);
  }

  @Override
  public void startBundle() {
    invoker.invokeStartBundle(arguments);
  }

  @Override
  public void process(WindowedValue<?> element) {
    if (element.getWindows().size() == 1
        || !(spec.signature().processElement().observesWindow() || !spec.views().isEmpty())) {
      processOne(element);
    } else {
      element.explodeWindows().forEach(this::processOne);
    }
  }

  void processOne(WindowedValue<?> element) {
    arguments.current = element;
    invoker.invokeProcessElement(arguments);
  }

  @Override
  public void finishBundle() {
    invoker.invokeFinishBundle(arguments);
  }

  @Override
  public void tearDown() {
    if (invoker != null) {
      invoker.invokeTeardown();
    }
  }

  /** Every output of the DoFn comes here. A null tag is the main one. */
  void output(TupleTag<?> tag, WindowedValue<?> element) {
    int output = tag == null ? 0 : spec.tags().indexOf(tag);
    if (output < 0) {
      throw new IllegalArgumentException(
          "Unknown output tag " + tag + ": give it to the ParDo with withOutputTags()");
    }
    context.emit(output, element);
  }
}
