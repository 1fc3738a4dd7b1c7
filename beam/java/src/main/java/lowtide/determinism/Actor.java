package lowtide.determinism;

import java.util.HashSet;
import java.util.Set;

/** One attempt at a bundle, or the program. Threads run only in an actor's turn. */
final class Actor {
  final Surroundings surroundings;
  final Run.Place place;
  final boolean isProgram;

  /** While it is parked: when it is to wake, by the scheduler's clock. */
  long wakesAt;

  /** Whether it is parked only to look again at what it waits for. */
  boolean polls;

  long sleeps;
  private final Set<Object> told = new HashSet<>();

  Actor(Surroundings surroundings, Run.Place place, boolean isProgram) {
    this.surroundings = surroundings;
    this.place = place;
    this.isProgram = isProgram;
  }

  /** Its turn begins, at first or after a park. */
  void resume() {
    told.clear();
    if (place.hasHandle) {
      observe(Activity.READ_OUTSIDE);
    }
  }

  void observe(Activity activity) {
    if (!isProgram && told.add(activity)) {
      surroundings.observe(activity);
    }
  }

  /** With {@code lasting}, all later bundles at this place count as using the outside too. */
  void usedOutside(boolean lasting) {
    place.hasHandle |= lasting;
    observe(Activity.READ_OUTSIDE);
  }

  void mayDiffer(String reason) {
    if (!isProgram) {
      surroundings.mayDiffer(reason);
    }
  }

  void escaped(String what) {
    usedOutside(true);
    mayDiffer("it uses a thread, a process or a socket");
    surroundings.escaped(what);
  }
}
