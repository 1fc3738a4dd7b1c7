package lowtide.runner;

import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import lowtide.translation.Coders;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.MultimapState;
import org.apache.beam.sdk.state.ReadableState;
import org.apache.beam.sdk.state.ReadableStates;
import org.apache.beam.sdk.state.SetState;

/** Multimaps, and the maps and sets that are made of them. */
final class MapStates {
  private MapStates() {}

  static <K, V> MultimapState<K, V> multimap(Cell cell, Coder<K> keys, Coder<V> values) {
    return new MultimapState<>() {
      @Override
      public void put(K key, V value) {
        cell.put(Coders.encode(keys, key), values, value);
      }

      @Override
      public ReadableState<Iterable<V>> get(K key) {
        return States.lazily(() -> cell.get(Coders.encode(keys, key), values));
      }

      @Override
      public void remove(K key) {
        cell.remove(Coders.encode(keys, key));
      }

      @Override
      public ReadableState<Iterable<K>> keys() {
        return States.lazily(
            () -> cell.keys().stream().map(key -> Coders.decode(keys, key)).toList());
      }

      @Override
      public ReadableState<Iterable<Map.Entry<K, V>>> entries() {
        return States.lazily(
            () -> {
              List<Map.Entry<K, V>> entries = new ArrayList<>();
              for (byte[] key : cell.keys()) {
                cell.get(key, values)
                    .forEach(
                        value ->
                            entries.add(
                                new AbstractMap.SimpleImmutableEntry<>(
                                    Coders.decode(keys, key), value)));
              }
              return entries;
            });
      }

      @Override
      public ReadableState<Boolean> containsKey(K key) {
        return States.lazily(() -> get(key).read().iterator().hasNext());
      }

      @Override
      public ReadableState<Boolean> isEmpty() {
        return States.lazily(cell::isEmpty);
      }

      @Override
      public void clear() {
        cell.clear();
      }
    };
  }

  static <K, V> MapState<K, V> map(Cell cell, Coder<K> keys, Coder<V> values) {
    MultimapState<K, V> base = multimap(cell, keys, values);
    return new MapState<>() {
      @Override
      public void put(K key, V value) {
        base.remove(key);
        base.put(key, value);
      }

      @Override
      public ReadableState<V> computeIfAbsent(K key, Function<? super K, ? extends V> make) {
        V before = get(key).read();
        if (before == null) {
          put(key, make.apply(key));
        }
        return ReadableStates.immediate(before);
      }

      @Override
      public void remove(K key) {
        base.remove(key);
      }

      @Override
      public ReadableState<V> get(K key) {
        return getOrDefault(key, null);
      }

      @Override
      public ReadableState<V> getOrDefault(K key, V otherwise) {
        return States.lazily(
            () -> {
              Iterator<V> found = base.get(key).read().iterator();
              return found.hasNext() ? found.next() : otherwise;
            });
      }

      @Override
      public ReadableState<Iterable<K>> keys() {
        return base.keys();
      }

      @Override
      public ReadableState<Iterable<V>> values() {
        return States.lazily(
            () -> {
              List<V> all = new ArrayList<>();
              entries().read().forEach(entry -> all.add(entry.getValue()));
              return all;
            });
      }

      @Override
      public ReadableState<Iterable<Map.Entry<K, V>>> entries() {
        return base.entries();
      }

      @Override
      public ReadableState<Boolean> isEmpty() {
        return base.isEmpty();
      }

      @Override
      public void clear() {
        base.clear();
      }
    };
  }

  static <T> SetState<T> set(Cell cell, Coder<T> coder) {
    MultimapState<T, Void> base = multimap(cell, coder, VoidCoder.of());
    return new SetState<>() {
      @Override
      public void add(T value) {
        addIfAbsent(value);
      }

      @Override
      public ReadableState<Boolean> addIfAbsent(T value) {
        boolean absent = !contains(value).read();
        if (absent) {
          base.put(value, null);
        }
        return ReadableStates.immediate(absent);
      }

      @Override
      public ReadableState<Boolean> contains(T value) {
        return base.containsKey(value);
      }

      @Override
      public void remove(T value) {
        base.remove(value);
      }

      @Override
      public Iterable<T> read() {
        return base.keys().read();
      }

      @Override
      public ReadableState<Boolean> isEmpty() {
        return base.isEmpty();
      }

      @Override
      public SetState<T> readLater() {
        return this;
      }

      @Override
      public void clear() {
        base.clear();
      }
    };
  }
}
