package lowtide.inspection;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import lowtide.determinism.Determinism;
import lowtide.host.Place;
import lowtide.translation.Coders;
import lowtide.wire.FromJvm;
import lowtide.wire.Link;
import lowtide.wire.Out;
import org.apache.beam.sdk.coders.Coder;

/**
 * Sees whether a step changes an element that it has received or emitted. Only a job's first such
 * change is told, as the steps around its own see the same one.
 */
public final class Mutations {
  /** For each step, of its inputs and of its outputs. */
  private static final int MOST_CHECKS = 100;

  private static final int SHOWN = 160;

  private final Link link;
  private final Map<String, Integer> checks = new HashMap<>();
  private boolean found;

  Mutations(Link link) {
    this.link = link;
  }

  /** Holds on to a step's latest element. */
  public final class Watch {
    private final String step;
    private final String when;
    private boolean active;
    private Object held;
    private Coder<?> coder;
    private String before;
    private byte[] encodedBefore;

    Watch(boolean active, String step, String when) {
      this.active = active;
      this.step = step;
      this.when = when;
    }

    public void hold(Object value, Coder<?> itsCoder) {
      active = active && !found && checks.merge(when + step, 1, Integer::sum) <= MOST_CHECKS;
      held = value;
      before = active && !ElementText.isScalar(value) ? textOf(value) : null;
      coder = itsCoder;
      encodedBefore = before == null ? null : quietly(() -> Coders.encode(coder, value), null);
    }

    public void check() {
      String after = before == null || found ? null : textOf(held);
      if (after != null && !after.equals(before) && !quietly(this::isStillEqual, false)) {
        found = true;
        String detail =
            "it changed an element after it had "
                + when
                + " it, which fused steps then see\nbefore: "
                + shown(before)
                + "\nafter:  "
                + shown(after);
        link.tell(Out.of(FromJvm.WARN).blame(Place.UNKNOWN.blame(step, "element-mutated", detail)));
      }
      before = null;
    }

    /** A field that its coder or its equals leaves out is no part of it, but a cache. */
    private boolean isStillEqual() {
      if (encodedBefore == null) {
        return false;
      }
      byte[] encoded = Coders.encode(coder, held);
      return Arrays.equals(encodedBefore, encoded)
          || Coders.decode(coder, encodedBefore).equals(Coders.decode(coder, encoded));
    }

    private String textOf(Object value) {
      try {
        return ElementText.inOrder(value);
      } catch (ElementText.Uncomparable e) {
        active = false;
        return null;
      }
    }
  }

  /** A coder that fails is the run's to report, where an element has to be encoded. */
  private static <T> T quietly(Supplier<T> action, T otherwise) {
    try {
      return Determinism.outside(action::get);
    } catch (RuntimeException e) {
      return otherwise;
    }
  }

  private static String shown(String text) {
    return text.substring(0, Math.min(text.length(), SHOWN));
  }
}
