package lowtide.runner;

import lowtide.inspection.ElementText;
import lowtide.wire.EngineWindow;
import lowtide.wire.FromJvm;
import lowtide.wire.Out;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** A timer as a DoFn holds it. It works out the times, and the model keeps it. */
final class UserTimer implements Timer {
  record Name(byte[] key, EngineWindow window, int family, String tag) {
    Out write(FromJvm kind) {
      return Out.of(kind).bytes(key).window(window).number(family).text(tag);
    }
  }

  private final DoFnOperation operation;
  private final Name name;
  private final boolean inEventTime;
  private final Instant eventTime;
  private final WindowedValue<?> cause;
  private Duration offset = Duration.ZERO;
  private Duration period = Duration.ZERO;
  private Instant outputTimestamp;
  private boolean holds = true;

  /** As on portable runners, {@code eventTime} is that of the element or of the firing timer. */
  UserTimer(DoFnOperation operation, Name name, Instant eventTime) {
    this.operation = operation;
    this.name = name;
    this.eventTime = eventTime;
    this.inEventTime = operation.spec.timers().get(name.family()).domain() == TimeDomain.EVENT_TIME;
    this.cause = operation.arguments.current;
  }

  @Override
  public void set(Instant time) {
    if (inEventTime && time.isAfter(expiry())) {
      throw afterExpiry("event time timer for", time);
    }
    long hold = holds ? hold(time).getMillis() : EngineWindow.PLUS_INFINITY;
    String key =
        ElementText.readable(((KV<?, ?>) cause.getValue()).getKey()).replaceAll("^'|'$", "");
    long millis =
        Math.max(
            EngineWindow.MINUS_INFINITY, Math.min(time.getMillis(), EngineWindow.PLUS_INFINITY));
    operation
        .context
        .attempt()
        .tell(name.write(FromJvm.SET_TIMER).integer(millis).integer(hold).text(key));
  }

  @Override
  public void setRelative() {
    Instant now = getCurrentRelativeTime();
    Instant time = now.plus(offset);
    if (!period.equals(Duration.ZERO)) {
      long past = time.getMillis() % period.getMillis();
      time = past == 0 ? now : now.plus(period).minus(Duration.millis(past));
    }
    set(inEventTime && time.isAfter(expiry()) ? expiry() : time);
  }

  @Override
  public void clear() {
    operation.context.attempt().tell(name.write(FromJvm.CLEAR_TIMER).integer(0).integer(0));
  }

  @Override
  public Timer offset(Duration by) {
    offset = by;
    return this;
  }

  @Override
  public Timer align(Duration to) {
    period = to;
    return this;
  }

  @Override
  public Timer withOutputTimestamp(Instant time) {
    outputTimestamp = time;
    holds = true;
    return this;
  }

  @Override
  public Timer withNoOutputTimestamp() {
    holds = false;
    return this;
  }

  @Override
  public Instant getCurrentRelativeTime() {
    return inEventTime
        ? eventTime
        : new Instant(Math.floorDiv(operation.context.attempt().nowMicros(), 1000));
  }

  private Instant hold(Instant time) {
    if (outputTimestamp == null) {
      return inEventTime ? time : cause.getTimestamp();
    }
    operation.arguments.checkTimestamp("timer with output timestamp", outputTimestamp);
    if (inEventTime && outputTimestamp.isAfter(time)) {
      throw new IllegalArgumentException(
          "Attempted to set an event-time timer with an output timestamp of "
              + outputTimestamp
              + " that is after the timer firing timestamp "
              + time);
    }
    if (outputTimestamp.isAfter(expiry())) {
      throw afterExpiry("processing-time timer with an output timestamp of", outputTimestamp);
    }
    return outputTimestamp;
  }

  private Instant expiry() {
    long lateness = operation.context.step.input().windowing().getAllowedLateness().getMillis();
    long last = name.window().last();
    return new Instant(last + Math.min(lateness, EngineWindow.GLOBAL.last() - last));
  }

  private IllegalArgumentException afterExpiry(String what, Instant time) {
    return new IllegalArgumentException(
        "Attempted to set "
            + what
            + " "
            + time
            + " but that is after the expiration of window "
            + expiry());
  }
}
