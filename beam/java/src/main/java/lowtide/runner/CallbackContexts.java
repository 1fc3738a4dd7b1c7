package lowtide.runner;

import java.util.Collection;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.WindowedValue;
import org.joda.time.Instant;

/** The contexts of a stateful DoFn's callbacks. */
final class CallbackContexts {
  private CallbackContexts() {}

  static DoFn<Object, Object>.OnTimerContext forTimer(
      DoFn<Object, Object> fn, DoFnArguments arguments) {
    DoFn<Object, Object>.ProcessContext base = arguments.contexts.forElement();
    return fn.new OnTimerContext() {
      @Override
      public Instant timestamp() {
        return base.timestamp();
      }

      @Override
      public Instant fireTimestamp() {
        return ((StatefulOperation) arguments.operation).fireTimestamp();
      }

      @Override
      public TimeDomain timeDomain() {
        return arguments.timeDomain(fn);
      }

      @Override
      public CausedByDrain causedByDrain() {
        return base.causedByDrain();
      }

      @Override
      public PipelineOptions getPipelineOptions() {
        return base.getPipelineOptions();
      }

      @Override
      public void output(Object value) {
        base.output(value);
      }

      @Override
      public <T> void output(TupleTag<T> tag, T value) {
        base.output(tag, value);
      }

      @Override
      public void outputWithTimestamp(Object value, Instant timestamp) {
        base.outputWithTimestamp(value, timestamp);
      }

      @Override
      public <T> void outputWithTimestamp(TupleTag<T> tag, T value, Instant timestamp) {
        base.outputWithTimestamp(tag, value, timestamp);
      }

      @Override
      public void outputWindowedValue(
          Object value,
          Instant timestamp,
          Collection<? extends BoundedWindow> windows,
          PaneInfo pane) {
        base.outputWindowedValue(value, timestamp, windows, pane);
      }

      @Override
      public <T> void outputWindowedValue(
          TupleTag<T> tag,
          T value,
          Instant timestamp,
          Collection<? extends BoundedWindow> windows,
          PaneInfo pane) {
        base.outputWindowedValue(tag, value, timestamp, windows, pane);
      }

      @Override
      public void outputWindowedValue(WindowedValue<Object> element) {
        base.outputWindowedValue(element);
      }

      @Override
      public <T> void outputWindowedValue(TupleTag<T> tag, WindowedValue<T> element) {
        base.outputWindowedValue(tag, element);
      }

      @Override
      public <T> T sideInput(PCollectionView<T> view) {
        return base.sideInput(view);
      }

      @Override
      public BoundedWindow window() {
        return arguments.window();
      }
    };
  }

  static DoFn<Object, Object>.OnWindowExpirationContext forExpiration(
      DoFn<Object, Object> fn, DoFnArguments arguments) {
    DoFn<Object, Object>.ProcessContext base = arguments.contexts.forElement();
    return fn.new OnWindowExpirationContext() {
      @Override
      public PipelineOptions getPipelineOptions() {
        return base.getPipelineOptions();
      }

      @Override
      public void output(Object value) {
        base.output(value);
      }

      @Override
      public <T> void output(TupleTag<T> tag, T value) {
        base.output(tag, value);
      }

      @Override
      public void outputWithTimestamp(Object value, Instant timestamp) {
        base.outputWithTimestamp(value, timestamp);
      }

      @Override
      public <T> void outputWithTimestamp(TupleTag<T> tag, T value, Instant timestamp) {
        base.outputWithTimestamp(tag, value, timestamp);
      }

      @Override
      public void outputWindowedValue(
          Object value,
          Instant timestamp,
          Collection<? extends BoundedWindow> windows,
          PaneInfo pane) {
        base.outputWindowedValue(value, timestamp, windows, pane);
      }

      @Override
      public <T> void outputWindowedValue(
          TupleTag<T> tag,
          T value,
          Instant timestamp,
          Collection<? extends BoundedWindow> windows,
          PaneInfo pane) {
        base.outputWindowedValue(tag, value, timestamp, windows, pane);
      }

      @Override
      public void outputWindowedValue(WindowedValue<Object> element) {
        base.outputWindowedValue(element);
      }

      @Override
      public <T> void outputWindowedValue(TupleTag<T> tag, WindowedValue<T> element) {
        base.outputWindowedValue(tag, element);
      }

      @Override
      public <T> T sideInput(PCollectionView<T> view) {
        return base.sideInput(view);
      }

      @Override
      public BoundedWindow window() {
        return arguments.window();
      }
    };
  }
}
