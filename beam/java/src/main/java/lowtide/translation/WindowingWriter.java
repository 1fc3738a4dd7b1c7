package lowtide.translation;

import java.util.List;
import lowtide.wire.Out;
import org.apache.beam.sdk.transforms.windowing.AfterAll;
import org.apache.beam.sdk.transforms.windowing.AfterEach;
import org.apache.beam.sdk.transforms.windowing.AfterFirst;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.AfterSynchronizedProcessingTime;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.Never;
import org.apache.beam.sdk.transforms.windowing.OrFinallyTrigger;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.ReshuffleTrigger;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.TimestampTransform;
import org.apache.beam.sdk.transforms.windowing.Trigger;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.WindowingStrategy;

/** Writes a windowing strategy as the model's Windowing. */
final class WindowingWriter {
  /** In the order of the engine's Trigger::Kind. */
  private static final List<Class<?>> KINDS =
      List.of(
          DefaultTrigger.class,
          ReshuffleTrigger.class,
          Never.NeverTrigger.class,
          AfterWatermark.class,
          AfterPane.class,
          AfterProcessingTime.class,
          Repeatedly.class,
          AfterFirst.class,
          AfterAll.class,
          AfterEach.class,
          OrFinallyTrigger.class);

  private WindowingWriter() {}

  static void write(Out out, WindowingStrategy<?, ?> strategy) {
    trigger(out, strategy.getTrigger());
    out.flag(strategy.getMode() == WindowingStrategy.AccumulationMode.ACCUMULATING_FIRED_PANES);
    out.integer(strategy.getAllowedLateness().getMillis());
    out.number(
        switch (strategy.getTimestampCombiner()) {
          case END_OF_WINDOW -> 0;
          case EARLIEST -> 1;
          case LATEST -> 2;
        });
    out.flag(strategy.getWindowFn().windowCoder() instanceof GlobalWindow.Coder)
        .flag(strategy.needsMerge());
    Long gap =
        strategy.needsMerge() && strategy.getWindowFn() instanceof Sessions sessions
            ? sessions.getGapDuration().getMillis()
            : null;
    out.optional(gap, Out::integer);
    out.flag(strategy.getOnTimeBehavior() == Window.OnTimeBehavior.FIRE_ALWAYS);
    out.flag(strategy.getClosingBehavior() == Window.ClosingBehavior.FIRE_ALWAYS);
  }

  private static void trigger(Out out, Trigger trigger) {
    if (trigger instanceof AfterProcessingTime
        || trigger instanceof AfterSynchronizedProcessingTime) {
      List<TimestampTransform> transforms =
          trigger instanceof AfterProcessingTime after ? after.getTimestampTransforms() : List.of();
      out.number(KINDS.indexOf(AfterProcessingTime.class))
          .list(transforms, WindowingWriter::timestampTransform);
      return;
    }
    Class<?> kind = trigger.getClass();
    List<Trigger> children = trigger.subTriggers();
    if (kind.getEnclosingClass() == AfterWatermark.class) {
      kind = AfterWatermark.class;
      Trigger late = children.size() < 2 ? null : children.get(1);
      // To the engine a bare Never is no late trigger. Beam's Never keeps the window open.
      children =
          List.of(
              children.isEmpty() ? Never.ever() : children.get(0),
              late == null
                  ? Never.ever()
                  : late instanceof Never.NeverTrigger ? Repeatedly.forever(late) : late);
    }
    if (!KINDS.contains(kind)) {
      throw new Unsupported("", "the trigger " + kind.getName() + " is not supported");
    }
    out.number(KINDS.indexOf(kind)).list(children, WindowingWriter::trigger);
    out.integer(trigger instanceof AfterPane pane ? pane.getElementCount() : 0);
  }

  private static void timestampTransform(Out out, TimestampTransform transform) {
    if (transform instanceof TimestampTransform.AlignTo align) {
      out.integer(0).integer(align.getPeriod().getMillis()).integer(align.getOffset().getMillis());
    } else {
      out.integer(((TimestampTransform.Delay) transform).getDelay().getMillis())
          .integer(0)
          .integer(0);
    }
  }
}
