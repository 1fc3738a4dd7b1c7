package lowtide.runner;

import lowtide.determinism.Activity;
import lowtide.inspection.Buffers;
import lowtide.translation.ParDoSpec;
import lowtide.wire.EngineWindow;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.beam.sdk.state.State;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerMap;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.joda.time.Instant;

/** A ParDo with state or timers. The model says which timers fire, after the bundle's elements. */
final class StatefulOperation extends DoFnOperation {
  // As write_callback numbers them, in beam/java/native/bundle_calls.cc.
  private static final int TIMER = 1;
  private static final int EXPIRATION = 2;

  private final Codec codec;
  private Buffers buffers;
  private byte[] key;
  private EngineWindow window;

  /** Null unless a timer is firing. */
  private Firing firing;

  private record Firing(ParDoSpec.TimerFamily family, String tag, Instant time) {}

  StatefulOperation(StepContext context) {
    super(context);
    codec = new Codec(context.step.input(), true);
  }

  @Override
  public void startBundle() {
    buffers = new Buffers();
    super.startBundle();
  }

  @Override
  void processOne(WindowedValue<?> element) {
    key = codec.encodeKey(((KV<?, ?>) element.getValue()).getKey());
    window = codec.encode(element.getWindows().iterator().next());
    call(() -> super.processOne(element));
  }

  @Override
  public void finishBundle() {
    while (true) {
      In next = context.attempt().call(Out.of(FromJvm.NEXT_CALLBACK));
      int kind = next.index();
      if (kind == TIMER) {
        fire(next);
      } else if (kind == EXPIRATION) {
        enter(next.bytes(), next.window(), null);
        call(() -> invoker.invokeOnWindowExpiration(arguments));
      } else if (kind != 0) {
        next.list(In::record).forEach(record -> processOne(codec.decode(record)));
      } else {
        break;
      }
    }
    long before = context.emitted;
    super.finishBundle();
    buffers.handOver(context.attempt()::tell, context.emitted != before);
  }

  Instant fireTimestamp() {
    return firing.time();
  }

  private void fire(In timer) {
    byte[] encodedKey = timer.bytes();
    EngineWindow itsWindow = timer.window();
    firing =
        new Firing(spec.timers().get(timer.index()), timer.text(), new Instant(timer.integer()));
    long hold = timer.integer();
    // A timer with no output timestamp gets one after the end of time, at which it cannot output.
    enter(encodedKey, itsWindow, new Instant(hold < EngineWindow.PLUS_INFINITY ? hold : hold + 1));
    ParDoSpec.TimerFamily family = firing.family();
    call(
        () ->
            invoker.invokeOnTimer(
                family.dynamic() ? firing.tag() : family.id(),
                family.dynamic() ? family.id() : "",
                arguments));
    firing = null;
  }

  /** Without an output timestamp, it is the window's last. */
  private void enter(byte[] encodedKey, EngineWindow itsWindow, Instant outputTimestamp) {
    key = encodedKey;
    window = itsWindow;
    BoundedWindow decoded = codec.decode(window);
    arguments.current =
        WindowedValues.of(
            KV.of(codec.decodeKey(key), null),
            outputTimestamp == null ? decoded.maxTimestamp() : outputTimestamp,
            decoded,
            PaneInfo.NO_FIRING);
  }

  private void call(Runnable invocation) {
    long before = context.emitted;
    invocation.run();
    boolean usedOutside = firing != null && context.attempt().hasObserved(Activity.READ_OUTSIDE);
    buffers.endCall(key, window, spec.states(), context.emitted != before, usedOutside);
  }

  private Timer timer(String id, String tag) {
    int family = spec.timers().stream().map(ParDoSpec.TimerFamily::id).toList().indexOf(id);
    Instant base =
        firing != null && firing.family().domain() == TimeDomain.EVENT_TIME
            ? firing.time()
            : arguments.current.getTimestamp();
    return new UserTimer(this, new UserTimer.Name(key, window, family, tag), base);
  }

  @Override
  DoFnArguments newArguments() {
    return new DoFnArguments(this) {
      @Override
      public State state(String id, boolean alwaysFetched) {
        StateSpec<?> stateSpec =
            DoFnSignatures.getStateSpecOrThrow(spec.signature().stateDeclarations().get(id), fn);
        return stateSpec.bind(
            id, new States(new Cell(context, key, window, id), window(), buffers));
      }

      @Override
      public Timer timer(String id) {
        return StatefulOperation.this.timer(id, "");
      }

      @Override
      public TimerMap timerFamily(String id) {
        return new TimerMap() {
          @Override
          public void set(String tag, Instant time) {
            get(tag).set(time);
          }

          @Override
          public Timer get(String tag) {
            return StatefulOperation.this.timer(id, tag);
          }
        };
      }

      @Override
      public String timerId(DoFn<Object, Object> doFn) {
        return firing.tag();
      }

      @Override
      public TimeDomain timeDomain(DoFn<Object, Object> doFn) {
        return firing.family().domain();
      }

      @Override
      public Instant fireTimestamp(DoFn<Object, Object> doFn) {
        return firing.time();
      }

      @Override
      public DoFn<Object, Object>.OnTimerContext onTimerContext(DoFn<Object, Object> doFn) {
        return CallbackContexts.forTimer(fn, this);
      }

      @Override
      public DoFn<Object, Object>.OnWindowExpirationContext onWindowExpirationContext(
          DoFn<Object, Object> doFn) {
        return CallbackContexts.forExpiration(fn, this);
      }
    };
  }
}
