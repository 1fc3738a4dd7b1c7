package lowtide.inspection;

import java.util.HashMap;
import java.util.Map;
import lowtide.host.Place;
import lowtide.wire.FromJvm;
import lowtide.wire.Link;
import lowtide.wire.Out;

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
    private String before;

    Watch(boolean active, String step, String when) {
      this.active = active;
      this.step = step;
      this.when = when;
    }

    public void hold(Object value) {
      active = active && !found && checks.merge(when + step, 1, Integer::sum) <= MOST_CHECKS;
      held = value;
      before = active && !ElementText.isScalar(value) ? textOf(value) : null;
    }

    public void check() {
      String after = before == null || found ? null : textOf(held);
      if (after != null && !after.equals(before)) {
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

    private String textOf(Object value) {
      try {
        return ElementText.of(value);
      } catch (ElementText.Uncomparable e) {
        active = false;
        return null;
      }
    }
  }

  private static String shown(String text) {
    return text.substring(0, Math.min(text.length(), SHOWN));
  }
}
