package lowtide.runner;

import java.util.Collection;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.util.UserCodeException;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.joda.time.Instant;

/** Window.into. */
final class AssignWindowsOperation implements Operation {
  private final StepContext context;

  AssignWindowsOperation(StepContext context) {
    this.context = context;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void process(WindowedValue<?> element) {
    WindowFn<Object, ?> fn = (WindowFn<Object, ?>) context.step.output().windowing().getWindowFn();
    for (BoundedWindow window : element.getWindows()) {
      Collection<? extends BoundedWindow> windows = assign(fn, element, window);
      if (!windows.isEmpty()) {
        context.emit(
            0,
            WindowedValues.of(
                element.getValue(), element.getTimestamp(), windows, element.getPaneInfo()));
      }
    }
  }

  private static <W extends BoundedWindow> Collection<W> assign(
      WindowFn<Object, W> fn, WindowedValue<?> element, BoundedWindow window) {
    try {
      return fn.assignWindows(
          fn.new AssignContext() {
            @Override
            public Object element() {
              return element.getValue();
            }

            @Override
            public Instant timestamp() {
              return element.getTimestamp();
            }

            @Override
            public BoundedWindow window() {
              return window;
            }
          });
    } catch (Exception e) {
      throw UserCodeException.wrap(e);
    }
  }
}
