package lowtide.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import lowtide.translation.Coders;
import lowtide.translation.Elements;
import lowtide.wire.EngineRecord;
import lowtide.wire.EngineWindow;
import lowtide.wire.In;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.joda.time.Instant;

/** How one collection's elements cross between stages. A keyed one shows the engine its keys. */
final class Codec {
  private static final byte[] NO_KEY = new byte[0];

  private final Coder<?> keys;
  private final Coder<?> values;
  private final Coder<? extends BoundedWindow> windows;

  Codec(Elements elements, boolean keyed) {
    KvCoder<?, ?> pairs = keyed ? (KvCoder<?, ?>) elements.coder() : null;
    keys = keyed ? pairs.getKeyCoder() : null;
    values = keyed ? pairs.getValueCoder() : elements.coder();
    windows = elements.windowing().getWindowFn().windowCoder();
  }

  /** One record for each window. */
  void encode(WindowedValue<?> element, Consumer<EngineRecord> to) {
    byte[] key = keys == null ? NO_KEY : encodeKey(((KV<?, ?>) element.getValue()).getKey());
    byte[] value =
        Coders.encode(
            values, keys == null ? element.getValue() : ((KV<?, ?>) element.getValue()).getValue());
    PaneInfo info = element.getPaneInfo();
    EngineRecord.Pane pane =
        info.equals(PaneInfo.NO_FIRING)
            ? null
            : new EngineRecord.Pane(
                info.getTiming().ordinal(),
                info.isFirst(),
                info.isLast(),
                info.getIndex(),
                info.getNonSpeculativeIndex());
    for (BoundedWindow window : element.getWindows()) {
      to.accept(
          new EngineRecord(key, value, element.getTimestamp().getMillis(), encode(window), pane));
    }
  }

  WindowedValue<?> decode(EngineRecord record) {
    Object value = decodeValue(record.value());
    return windowed(keys == null ? value : KV.of(decodeKey(record.key()), value), record);
  }

  /** From a pane of a grouping that read records of this codec. */
  WindowedValue<?> decodeGroup(EngineRecord pane, boolean onlyIterable) {
    List<Object> group = new ArrayList<>();
    In.split(pane.value()).forEach(value -> group.add(decodeValue(value)));
    Iterable<Object> given = onlyIterable ? Collections.unmodifiableList(group)::iterator : group;
    return windowed(KV.of(decodeKey(pane.key()), given), pane);
  }

  byte[] encodeKey(Object key) {
    return Coders.encode(keys, key);
  }

  Object decodeKey(byte[] key) {
    return Coders.decode(keys, key);
  }

  Object decodeValue(byte[] value) {
    return Coders.decode(values, value);
  }

  EngineWindow encode(BoundedWindow window) {
    if (windows instanceof GlobalWindow.Coder) {
      return EngineWindow.GLOBAL;
    }
    long start =
        window instanceof IntervalWindow interval
            ? interval.start().getMillis()
            : EngineWindow.MINUS_INFINITY;
    byte[] tag =
        windows instanceof IntervalWindow.IntervalWindowCoder
            ? NO_KEY
            : Coders.encode(windows, window);
    return new EngineWindow(start, window.maxTimestamp().getMillis(), tag);
  }

  BoundedWindow decode(EngineWindow window) {
    if (windows instanceof GlobalWindow.Coder) {
      return GlobalWindow.INSTANCE;
    }
    if (windows instanceof IntervalWindow.IntervalWindowCoder) {
      return new IntervalWindow(new Instant(window.start()), new Instant(window.last() + 1));
    }
    return Coders.decode(windows, window.tag());
  }

  private WindowedValue<?> windowed(Object value, EngineRecord record) {
    EngineRecord.Pane pane = record.pane();
    PaneInfo info =
        pane == null
            ? PaneInfo.NO_FIRING
            : PaneInfo.createPane(
                pane.first(),
                pane.last(),
                PaneInfo.Timing.values()[pane.timing()],
                pane.index(),
                pane.nonSpeculativeIndex());
    return WindowedValues.of(value, new Instant(record.timestamp()), decode(record.window()), info);
  }
}
