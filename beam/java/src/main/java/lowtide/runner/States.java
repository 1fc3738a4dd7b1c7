package lowtide.runner;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import lowtide.inspection.Buffers;
import lowtide.translation.Unsupported;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.CombiningState;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.MultimapState;
import org.apache.beam.sdk.state.OrderedListState;
import org.apache.beam.sdk.state.ReadableState;
import org.apache.beam.sdk.state.SetState;
import org.apache.beam.sdk.state.StateBinder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.state.WatermarkHoldState;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.CombineWithContext;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Instant;

/** Makes each kind of Beam's state of one cell. Nothing is cached: each read asks the model. */
record States(Cell cell, BoundedWindow window, Buffers buffers) implements StateBinder {
  /** Its value is that of the moment when it is read. */
  static <T> ReadableState<T> lazily(Supplier<T> read) {
    return new ReadableState<>() {
      @Override
      public T read() {
        return read.get();
      }

      @Override
      public ReadableState<T> readLater() {
        return this;
      }
    };
  }

  @Override
  public <T> ValueState<T> bindValue(String id, StateSpec<ValueState<T>> spec, Coder<T> coder) {
    return new ValueState<>() {
      @Override
      public void write(T value) {
        cell.replace(coder, value);
        buffers.wroteValue(id, value);
      }

      @Override
      public T read() {
        List<T> values = cell.read(coder);
        T value = values.isEmpty() ? null : values.get(0);
        buffers.readValue(id, value);
        return value;
      }

      @Override
      public ValueState<T> readLater() {
        return this;
      }

      @Override
      public void clear() {
        cell.clear();
        buffers.cleared(id);
      }
    };
  }

  @Override
  public <T> BagState<T> bindBag(String id, StateSpec<BagState<T>> spec, Coder<T> coder) {
    return new BagState<>() {
      @Override
      public void add(T value) {
        cell.append(coder, value);
        buffers.added(id, value);
      }

      @Override
      public Iterable<T> read() {
        buffers.readList(id);
        return cell.read(coder);
      }

      @Override
      public ReadableState<Boolean> isEmpty() {
        return lazily(cell::isEmpty);
      }

      @Override
      public BagState<T> readLater() {
        return this;
      }

      @Override
      public void clear() {
        cell.clear();
        buffers.cleared(id);
      }
    };
  }

  @Override
  public <T> OrderedListState<T> bindOrderedList(
      String id, StateSpec<OrderedListState<T>> spec, Coder<T> coder) {
    Coder<TimestampedValue<T>> stamped = TimestampedValue.TimestampedValueCoder.of(coder);
    return new OrderedListState<>() {
      @Override
      public void add(TimestampedValue<T> value) {
        cell.addOrdered(value.getTimestamp().getMillis(), stamped, value);
        buffers.added(id, value.getValue());
      }

      @Override
      public Iterable<TimestampedValue<T>> read() {
        return readRange(new Instant(Long.MIN_VALUE), new Instant(Long.MAX_VALUE));
      }

      @Override
      public Iterable<TimestampedValue<T>> readRange(Instant start, Instant end) {
        buffers.readList(id);
        return cell.readOrdered(start.getMillis(), end.getMillis(), stamped);
      }

      @Override
      public void clearRange(Instant start, Instant end) {
        cell.clearOrdered(start.getMillis(), end.getMillis());
        buffers.cleared(id);
      }

      @Override
      public ReadableState<Boolean> isEmpty() {
        return lazily(cell::isEmpty);
      }

      @Override
      public OrderedListState<T> readLater() {
        return this;
      }

      @Override
      public OrderedListState<T> readRangeLater(Instant start, Instant end) {
        return this;
      }

      @Override
      public void clear() {
        cell.clear();
        buffers.cleared(id);
      }
    };
  }

  @Override
  public <I, A, O> CombiningState<I, A, O> bindCombining(
      String id,
      StateSpec<CombiningState<I, A, O>> spec,
      Coder<A> coder,
      Combine.CombineFn<I, A, O> fn) {
    return new CombiningState<>() {
      @Override
      public void add(I value) {
        cell.replace(coder, fn.addInput(getAccum(), value));
      }

      @Override
      public O read() {
        return fn.extractOutput(getAccum());
      }

      @Override
      public A getAccum() {
        List<A> stored = cell.read(coder);
        return stored.isEmpty() ? fn.createAccumulator() : stored.get(0);
      }

      @Override
      public void addAccum(A other) {
        cell.replace(coder, mergeAccumulators(Arrays.asList(getAccum(), other)));
      }

      @Override
      public A mergeAccumulators(Iterable<A> accumulators) {
        return fn.mergeAccumulators(accumulators);
      }

      @Override
      public ReadableState<Boolean> isEmpty() {
        return lazily(cell::isEmpty);
      }

      @Override
      public CombiningState<I, A, O> readLater() {
        return this;
      }

      @Override
      public void clear() {
        cell.clear();
      }
    };
  }

  @Override
  public <I, A, O> CombiningState<I, A, O> bindCombiningWithContext(
      String id,
      StateSpec<CombiningState<I, A, O>> spec,
      Coder<A> coder,
      CombineWithContext.CombineFnWithContext<I, A, O> fn) {
    return bindCombining(id, spec, coder, CombineOperation.bind(fn, cell.context(), this::window));
  }

  @Override
  public <T> SetState<T> bindSet(String id, StateSpec<SetState<T>> spec, Coder<T> coder) {
    return MapStates.set(cell, coder);
  }

  @Override
  public <K, V> MapState<K, V> bindMap(
      String id, StateSpec<MapState<K, V>> spec, Coder<K> keys, Coder<V> values) {
    return MapStates.map(cell, keys, values);
  }

  @Override
  public <K, V> MultimapState<K, V> bindMultimap(
      String id, StateSpec<MultimapState<K, V>> spec, Coder<K> keys, Coder<V> values) {
    return MapStates.multimap(cell, keys, values);
  }

  @Override
  public WatermarkHoldState bindWatermark(
      String id, StateSpec<WatermarkHoldState> spec, TimestampCombiner combiner) {
    throw new Unsupported(
        cell.context().step.label, "WatermarkHoldState is for runners alone, and is not supported");
  }
}
