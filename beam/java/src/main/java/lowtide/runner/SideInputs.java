package lowtide.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lowtide.translation.Step;
import lowtide.wire.FromJvm;
import lowtide.wire.Out;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.Materializations;
import org.apache.beam.sdk.transforms.ViewFn;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;

/** Makes the value of a side input from the elements that the model gives. */
final class SideInputs {
  private SideInputs() {}

  @SuppressWarnings("unchecked")
  static Object read(Attempt attempt, int index, Step.SideInput side, BoundedWindow window) {
    Codec codec = new Codec(side.elements(), false);
    List<Object> elements =
        attempt
            .call(Out.of(FromJvm.SIDE_INPUT).number(index).window(codec.encode(window)))
            .list(in -> codec.decodeValue(in.bytes()));
    ViewFn<Object, ?> viewFn = (ViewFn<Object, ?>) side.view().getViewFn();
    if (viewFn
        .getMaterialization()
        .getUrn()
        .equals(Materializations.ITERABLE_MATERIALIZATION_URN)) {
      return viewFn.apply(
          (Materializations.IterableView<Object>) () -> Collections.unmodifiableList(elements));
    }
    return viewFn.apply(
        new ByKey(((KvCoder<Object, ?>) side.elements().coder()).getKeyCoder(), elements));
  }

  private static final class ByKey implements Materializations.MultimapView<Object, Object> {
    private final Coder<Object> keyCoder;
    private final List<Object> keys = new ArrayList<>();
    private final Map<Object, List<Object>> values = new HashMap<>();

    ByKey(Coder<Object> keyCoder, List<Object> pairs) {
      this.keyCoder = keyCoder;
      for (Object each : pairs) {
        KV<?, ?> pair = (KV<?, ?>) each;
        List<Object> group =
            values.computeIfAbsent(
                keyCoder.structuralValue(pair.getKey()), key -> new ArrayList<>());
        if (group.isEmpty()) {
          keys.add(pair.getKey());
        }
        group.add(pair.getValue());
      }
    }

    @Override
    public Iterable<Object> get() {
      return Collections.unmodifiableList(keys);
    }

    @Override
    public Iterable<Object> get(Object key) {
      return Collections.unmodifiableList(
          values.getOrDefault(keyCoder.structuralValue(key), List.of()));
    }
  }
}
