package lowtide.inspection;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import lowtide.translation.Elements;
import lowtide.translation.Step;
import lowtide.wire.EngineWindow;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Link;
import lowtide.wire.Out;
import lowtide.wire.RunRequest;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.WindowedValue;

/** Looks at one job's elements, for warnings and to compare them with the plain run's. */
public final class Inspection {
  // A collection is left out once it has more elements than these, and PER_BUNDLE for each bundle.
  private static final int MOST_ELEMENTS = 2_000;
  private static final int MOST_RESULTS = 20_000;
  private static final int PER_BUNDLE = 8;

  /** An element that a bundle has made, and that counts once the bundle has committed. */
  public record Sighting(Watched collection, EngineWindow window, long timestamp, String text) {}

  /** As the model's UserCollection. */
  static final class Watched {
    final int number;
    final boolean beforeWindowing;

    /** How many more elements it may have. It is not compared if this is negative. */
    int allowed;

    Watched(In plan) {
      number = plan.index();
      boolean compared = plan.flag();
      int most = plan.flag() ? MOST_RESULTS : MOST_ELEMENTS;
      allowed = compared ? most : -1;
      beforeWindowing = plan.flag();
    }
  }

  private final Link link;
  private final boolean inspects;
  private final Map<String, Watched> collections = new HashMap<>();
  private final Set<String> excused = new HashSet<>();
  private final Mutations mutations;

  /** {@code plan} has reached the user's collections: see write_plan. */
  public Inspection(Link link, RunRequest request, In plan) {
    this.link = link;
    this.inspects = request.inspects();
    this.mutations = new Mutations(link);
    for (int left = plan.index(); left > 0; left--) {
      collections.put(plan.text(), new Watched(plan));
    }
  }

  /** The step's output may rightly differ from the plain run's. */
  public void excuse(String step, String reason) {
    if (inspects && excused.add(step)) {
      link.tell(Out.of(FromJvm.EXCUSE).text(step).text(reason));
    }
  }

  /** Beam's own DoFns may change their accumulators, and are not watched. */
  public Mutations.Watch watch(Step step, String when) {
    List<Elements> watched = when.equals("received") ? step.inputs : step.outputs;
    boolean isUsers =
        step.work == Step.Work.PAR_DO
            && !step.attached
            && watched.stream().anyMatch(it -> collections.containsKey(it.id()));
    return mutations.new Watch(inspects && isUsers, step.label, when);
  }

  /** What is to see each element of the collection. */
  public List<Consumer<WindowedValue<?>>> tapsOf(
      Elements elements, Function<BoundedWindow, EngineWindow> encode, List<Sighting> seen) {
    Watched it = collections.get(elements.id());
    List<Consumer<WindowedValue<?>>> taps = new ArrayList<>();
    if (it != null && it.allowed >= 0) {
      taps.add(element -> look(it, element, encode, seen));
    }
    if (it != null && it.beforeWindowing) {
      taps.add(
          element -> {
            if (element.getTimestamp().getMillis() >= EngineWindow.GLOBAL.last()) {
              link.tell(Out.of(FromJvm.SAW_END_OF_GLOBAL_WINDOW).number(it.number));
            }
          });
    }
    return taps;
  }

  public void handOver(List<Sighting> seen, Consumer<Out> bundle) {
    if (seen.isEmpty()) {
      return;
    }
    seen.stream()
        .map(Sighting::collection)
        .distinct()
        .filter(it -> it.allowed >= 0)
        .forEach(it -> it.allowed += PER_BUNDLE);
    bundle.accept(
        Out.of(FromJvm.SAW)
            .list(
                seen,
                (out, it) ->
                    out.number(it.collection().number)
                        .window(it.window())
                        .integer(it.timestamp())
                        .text(it.text())));
  }

  private void look(
      Watched it,
      WindowedValue<?> element,
      Function<BoundedWindow, EngineWindow> encode,
      List<Sighting> seen) {
    if (it.allowed < 0) {
      return;
    }
    try {
      String text = ElementText.of(element.getValue());
      it.allowed -= 1 + text.length() / 1000;
      if (it.allowed < 0) {
        throw new ElementText.Uncomparable("it has too many elements");
      }
      element
          .getWindows()
          .forEach(
              window ->
                  seen.add(
                      new Sighting(
                          it, encode.apply(window), element.getTimestamp().getMillis(), text)));
    } catch (ElementText.Uncomparable e) {
      it.allowed = -1;
      link.tell(Out.of(FromJvm.LEAVE_OUT).number(it.number).text(e.getMessage()));
    }
  }
}
