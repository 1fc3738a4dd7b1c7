package lowtide.runner;

import java.util.function.Supplier;
import lowtide.determinism.Surroundings;
import lowtide.inspection.ElementText;
import lowtide.wire.EngineWindow;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.splittabledofn.SplitResult;
import org.apache.beam.sdk.transforms.splittabledofn.TimestampObservingWatermarkEstimator;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.WindowedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Processes the one restriction of a bundle, splits it when the model says so, and defers the rest.
 */
final class SplittableOperation extends DoFnOperation {
  /** The model's pause grows no longer after so many. */
  private static final int MOST_EMPTY_POLLS = 4;

  private final Codec codec;
  private RestrictionArguments current;

  /** The user's. It is null outside processElement. */
  private RestrictionTracker<Object, Object> tracker;

  private Facts firstFacts;
  private long claims;
  private long nextOrderAt;

  /** While the tracker is at work, it must not be split under its own feet. */
  private int busy;

  SplittableOperation(StepContext context) {
    super(context);
    codec = new Codec(context.step.input(), false);
  }

  @Override
  DoFnArguments newArguments() {
    return current = new RestrictionArguments(this);
  }

  @Override
  public void process(WindowedValue<?> packed) {
    int emptyPolls = current.unpack(packed);
    if (context.instance.mustTruncate()) {
      RestrictionTracker.TruncateResult<?> rest = invoker.invokeTruncateRestriction(current);
      if (rest == null) {
        return;
      }
      current.restriction = rest.getTruncatedRestriction();
    }
    tracker = invoker.invokeNewTracker(current);
    current.tracker =
        tracker instanceof RestrictionTracker.HasProgress
            ? new SplittingWithProgress()
            : new Splitting();
    current.estimator = invoker.invokeNewWatermarkEstimator(current);
    firstFacts = null;
    claims = busy = 0;
    nextOrderAt = 1;
    context.attempt().onWaking(this::followOrder);
    DoFn.ProcessContinuation continuation = invoker.invokeProcessElement(current);
    busy++;
    if (continuation.shouldResume() && context.attempt().advice() != null) {
      follow(context.attempt().advice());
    } else if (continuation.shouldResume()) {
      Duration delay = continuation.resumeDelay();
      // An UnboundedSource asks to resume only when its reader has nothing more for now.
      boolean ranDry =
          delay.getMillis() == 0
              && (readsUnboundedSource() || (claims == 0 && context.emitted == 0));
      claims = ranDry && context.emitted == 0 ? 0 : claims;
      split(0, delay, !ranDry ? 0 : claims > 0 ? 1 : Math.min(emptyPolls + 1, MOST_EMPTY_POLLS));
    }
    tracker.checkDone();
    current.tracker = tracker = null;
    current.estimator = null;
  }

  @Override
  void output(TupleTag<?> tag, WindowedValue<?> element) {
    if (current.estimator instanceof TimestampObservingWatermarkEstimator<?> observing) {
      observing.observeTimestamp(element.getTimestamp());
    }
    super.output(tag, element);
  }

  /** Beam's wrapper of an UnboundedSource claims a position even if the reader has no record. */
  private boolean readsUnboundedSource() {
    return fn.getClass().getName().endsWith("Read$UnboundedSourceAsSDFWrapperFn");
  }

  private void follow(Attempt.Advice advice) {
    claims = context.emitted == 0 ? 0 : claims;
    if (advice.ended()) {
      tracker.trySplit(0);
    } else {
      split(0, Duration.millis((advice.delayMicros() - 1) / 1000 + 1), 0);
    }
  }

  private void followOrder() {
    if (tracker == null || busy > 0) {
      return;
    }
    busy++;
    StepContext running = context.instance.enter(context);
    if (firstFacts == null) {
      firstFacts = Facts.of(isBounded(), tracker.currentRestriction());
    }
    In order =
        context.attempt().call(firstFacts.write(Out.of(FromJvm.SPLIT_ORDER).integer(claims)));
    boolean splits = order.flag();
    double fraction = order.real();
    nextOrderAt = order.integer();
    if (splits) {
      split(fraction, null, 0);
    }
    context.instance.enter(running);
    busy--;
  }

  /** The delay is null if the model has ordered the split. */
  private void split(double fraction, Duration delay, int emptyPolls) {
    // Read first: output that follows the split must not move the residual's watermark.
    Instant watermark = current.estimator.currentWatermark();
    Object state = current.estimator.getState();
    boolean bounded = isBounded();
    SplitResult<Object> result = tracker.trySplit(fraction);
    if (result == null || result.getResidual() == null) {
      return;
    }
    Object rest = result.getResidual();
    double size = bounded ? invoker.invokeGetSize(current.of(rest)) : 0;
    Out message = Out.of(FromJvm.DEFER);
    codec.encode(current.pack(rest, state, emptyPolls), message::record);
    message.integer(
        Math.max(
            EngineWindow.MINUS_INFINITY,
            Math.min(watermark.getMillis(), EngineWindow.PLUS_INFINITY)));
    message.optional(
        delay,
        (out, it) -> out.integer(Math.min(it.getMillis(), Surroundings.FOREVER / 1000) * 1000));
    Attempt.Advice advice = context.attempt().advice();
    message.text(
        advice != null
            ? advice.position()
            : ElementText.readable(current.current.getValue())
                + ", "
                + (rest instanceof OffsetRange ? rest : ElementText.readable(rest))
                + " left");
    Facts.of(bounded, rest).write(message);
    context.attempt().tell(message.real(size).integer(claims).number(emptyPolls));
  }

  private boolean isBounded() {
    return tracker.isBounded() == RestrictionTracker.IsBounded.BOUNDED;
  }

  /** As the model's RestrictionFacts. The length is null unless it is a range of numbers. */
  private record Facts(boolean bounded, Double length) {
    static Facts of(boolean bounded, Object restriction) {
      return new Facts(
          bounded,
          restriction instanceof OffsetRange range
              ? (Double) ((double) range.getTo() - range.getFrom())
              : null);
    }

    Out write(Out out) {
      return out.optional(bounded, Out::flag).optional(length, Out::real);
    }
  }

  /**
   * A DoFn says that it has finished by claiming past its range. A split just before that would
   * bring back work that it has given up, which Beam's own tests take never to happen.
   */
  private boolean marksDone(Object position) {
    return position instanceof Long offset
        && whileBusy(tracker::currentRestriction) instanceof OffsetRange range
        && offset >= range.getTo();
  }

  private <T> T whileBusy(Supplier<T> call) {
    busy++;
    try {
      return call.get();
    } finally {
      busy--;
    }
  }

  /** The tracker that the DoFn is given. */
  private class Splitting extends RestrictionTracker<Object, Object> {
    @Override
    public boolean tryClaim(Object position) {
      if (claims >= nextOrderAt && !marksDone(position)) {
        followOrder();
      }
      boolean claimed = whileBusy(() -> tracker.tryClaim(position));
      claims += claimed ? 1 : 0;
      context.taken += claimed ? 1 : 0;
      return claimed;
    }

    @Override
    public Object currentRestriction() {
      return whileBusy(tracker::currentRestriction);
    }

    @Override
    public SplitResult<Object> trySplit(double fraction) {
      return whileBusy(() -> tracker.trySplit(fraction));
    }

    @Override
    public void checkDone() {
      tracker.checkDone();
    }

    @Override
    public IsBounded isBounded() {
      return tracker.isBounded();
    }
  }

  private final class SplittingWithProgress extends Splitting
      implements RestrictionTracker.HasProgress {
    @Override
    public Progress getProgress() {
      return whileBusy(((HasProgress) tracker)::getProgress);
    }
  }
}
