package lowtide.runner;

import java.util.Collection;
import java.util.Objects;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.ValueKind;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.joda.time.Instant;

/** The contexts that every DoFn can be given. Beam makes each an inner class of the DoFn. */
final class DoFnContexts {
  private final DoFnArguments arguments;
  private final DoFnOperation operation;
  private DoFn<Object, Object>.ProcessContext forElement;

  DoFnContexts(DoFnArguments arguments) {
    this.arguments = arguments;
    this.operation = arguments.operation;
  }

  DoFn<Object, Object>.StartBundleContext forStart() {
    return operation.fn.new StartBundleContext() {
      @Override
      public PipelineOptions getPipelineOptions() {
        return arguments.pipelineOptions();
      }
    };
  }

  DoFn<Object, Object>.FinishBundleContext forFinish() {
    return operation.fn.new FinishBundleContext() {
      @Override
      public PipelineOptions getPipelineOptions() {
        return arguments.pipelineOptions();
      }

      @Override
      public void output(Object value, Instant timestamp, BoundedWindow window) {
        output(null, value, timestamp, window);
      }

      @Override
      public <T> void output(TupleTag<T> tag, T value, Instant timestamp, BoundedWindow window) {
        operation.output(tag, WindowedValues.of(value, timestamp, window, PaneInfo.NO_FIRING));
      }
    };
  }

  /** The contexts of timers and of a window's expiration send their output through it too. */
  DoFn<Object, Object>.ProcessContext forElement() {
    if (forElement == null) {
      forElement = newProcessContext();
    }
    return forElement;
  }

  private DoFn<Object, Object>.ProcessContext newProcessContext() {
    return operation.fn.new ProcessContext() {
      @Override
      public Object element() {
        return arguments.current.getValue();
      }

      @Override
      public <T> T sideInput(PCollectionView<T> view) {
        return operation.context.sideInput(
            Objects.requireNonNull(view, "the view cannot be null"), arguments.window());
      }

      @Override
      public Instant timestamp() {
        return arguments.current.getTimestamp();
      }

      @Override
      public PaneInfo pane() {
        return arguments.current.getPaneInfo();
      }

      @Override
      public String currentRecordId() {
        return arguments.current.getRecordId();
      }

      @Override
      public Long currentRecordOffset() {
        return arguments.current.getRecordOffset();
      }

      @Override
      public CausedByDrain causedByDrain() {
        return arguments.current.causedByDrain();
      }

      @Override
      public ValueKind valueKind() {
        return arguments.current.getValueKind();
      }

      @Override
      public PipelineOptions getPipelineOptions() {
        return arguments.pipelineOptions();
      }

      @Override
      public void output(Object value) {
        emit(null, value, timestamp());
      }

      @Override
      public <T> void output(TupleTag<T> tag, T value) {
        emit(required(tag), value, timestamp());
      }

      @Override
      public void outputWithTimestamp(Object value, Instant timestamp) {
        emit(null, value, timestamp);
      }

      @Override
      public <T> void outputWithTimestamp(TupleTag<T> tag, T value, Instant timestamp) {
        emit(required(tag), value, timestamp);
      }

      @Override
      public void outputWindowedValue(
          Object value,
          Instant timestamp,
          Collection<? extends BoundedWindow> windows,
          PaneInfo pane) {
        emit(null, WindowedValues.of(value, timestamp, windows, pane));
      }

      @Override
      public <T> void outputWindowedValue(
          TupleTag<T> tag,
          T value,
          Instant timestamp,
          Collection<? extends BoundedWindow> windows,
          PaneInfo pane) {
        emit(required(tag), WindowedValues.of(value, timestamp, windows, pane));
      }

      @Override
      public void outputWindowedValue(WindowedValue<Object> element) {
        emit(null, element);
      }

      @Override
      public <T> void outputWindowedValue(TupleTag<T> tag, WindowedValue<T> element) {
        emit(required(tag), element);
      }
    };
  }

  private static TupleTag<?> required(TupleTag<?> tag) {
    return Objects.requireNonNull(tag, "the output tag cannot be null");
  }

  private void emit(TupleTag<?> tag, Object value, Instant timestamp) {
    WindowedValue<?> current = arguments.current;
    emit(
        tag,
        timestamp.equals(current.getTimestamp())
            ? current.withValue(value)
            : WindowedValues.of(value, timestamp, current.getWindows(), current.getPaneInfo()));
  }

  private void emit(TupleTag<?> tag, WindowedValue<?> element) {
    arguments.checkTimestamp("with timestamp", element.getTimestamp());
    operation.output(tag, element);
  }
}
