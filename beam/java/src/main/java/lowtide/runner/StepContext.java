package lowtide.runner;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import lowtide.inspection.Mutations;
import lowtide.translation.Step;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.WindowedValue;

/** A step in one instance: its operation, what that may use, and where its output goes. */
final class StepContext {
  final Step step;
  final Instance instance;
  final Operation operation;

  /** Its elements and successful claims, and its outputs, in this bundle. */
  long taken;

  long emitted;

  private final List<Consumer<WindowedValue<?>>> outputs;
  private final Mutations.Watch received;
  private final Mutations.Watch sent;
  private final Map<List<Object>, Object> sideInputs = new HashMap<>();

  StepContext(Step step, Instance instance, List<Consumer<WindowedValue<?>>> outputs) {
    this.step = step;
    this.instance = instance;
    this.outputs = outputs;
    received = instance.job().inspection().watch(step, "received");
    sent = instance.job().inspection().watch(step, "emitted");
    operation =
        switch (step.work) {
          case NONE -> new ReshuffleOperation(this);
          case ASSIGN_WINDOWS -> new AssignWindowsOperation(this);
          case SPLIT_RESTRICTION -> new SplitRestrictionOperation(this);
          case PAR_DO ->
              switch (step.role) {
                case STATEFUL -> new StatefulOperation(this);
                case SPLITTABLE -> new SplittableOperation(this);
                default -> new DoFnOperation(this);
              };
          default -> new CombineOperation(this);
        };
  }

  Attempt attempt() {
    return instance.attempt();
  }

  PipelineOptions options() {
    return instance.job().options();
  }

  /** If the action throws, this step stays the running one, and so gets the blame. */
  void run(Runnable action) {
    StepContext outer = instance.enter(this);
    action.run();
    instance.enter(outer);
  }

  void process(WindowedValue<?> element) {
    StepContext outer = instance.enter(this);
    taken++;
    received.hold(element.getValue(), step.input().coder());
    operation.process(element);
    received.check();
    instance.enter(outer);
  }

  void emit(int output, WindowedValue<?> element) {
    emitted++;
    sent.check();
    outputs.get(output).accept(element);
    sent.hold(element.getValue(), step.outputs.get(output).coder());
  }

  void startBundle() {
    taken = emitted = 0;
    sideInputs.clear();
    run(operation::startBundle);
  }

  void finishBundle() {
    run(operation::finishBundle);
    sent.check();
  }

  @SuppressWarnings("unchecked")
  <T> T sideInput(PCollectionView<T> view, BoundedWindow main) {
    for (int index = 0; index < step.sideInputs.size(); index++) {
      Step.SideInput side = step.sideInputs.get(index);
      if (side.view().equals(view)) {
        BoundedWindow window = side.view().getWindowMappingFn().getSideInputWindow(main);
        List<Object> name = List.of(index, window);
        if (!sideInputs.containsKey(name)) {
          sideInputs.put(name, SideInputs.read(attempt(), index, side, window));
        }
        return (T) sideInputs.get(name);
      }
    }
    throw new IllegalArgumentException(
        "calling sideInput() with unknown view: give it to the ParDo with withSideInputs()");
  }
}
