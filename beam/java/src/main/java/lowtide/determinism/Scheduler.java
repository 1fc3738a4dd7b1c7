package lowtide.determinism;

import static lowtide.determinism.Surroundings.FOREVER;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Gives threads their turns, one at a time.
 *
 * <p>The engine knows only of actors. So threads take their turns when an actor begins, waits,
 * wakes or ends. Those whose sleeps have ended meanwhile catch up first, in order of time, and each
 * sees the time at which it was due.
 */
final class Scheduler {
  /** Sleeps that end this close together may end in any order. */
  private static final long TIE_MICROS = 200;

  /** A thread that ticks cannot catch up with an idle month. After this it skips ticks. */
  private static final int MOST_LATE_WAKES = 5_000;

  /** Threads may keep each other busy for ever, and time must pass all the same. */
  private static final int MOST_TURNS_AT_ONCE = 20_000;

  /** Of one clock's readings ahead of another's, that the other takes over. */
  private static final long MOST_SHARED_LEAD_MICROS = 1_000;

  /** The threads' time. Actors' clocks may be skewed, so it gains what any of them gains. */
  long now;

  private long present;

  /** Counts turns, so that a watcher can tell one long turn from many. */
  volatile long turns;

  /** In the order in which they began to wait. */
  private final List<Strand> waiting = new ArrayList<>();

  synchronized List<Strand> waiting() {
    return waiting.isEmpty() ? List.of() : new ArrayList<>(waiting);
  }

  synchronized void add(Strand thread) {
    waiting.add(thread);
  }

  synchronized boolean remove(Strand thread) {
    return waiting.remove(thread);
  }

  /** Takes note of how far this actor's clock has moved. */
  void follow(Actor actor) {
    long clock = actor.surroundings.nowMicros();
    present = Math.max(present, clock - actor.place.offset);
    actor.place.offset = clock - present;
    turns++;
  }

  void skip(long span) {
    present += span;
  }

  long present() {
    return present;
  }

  /** Runs threads until none is ready, or the actor is ready and is chosen to go on. */
  void run(Strand caller, BooleanSupplier callerIsReady) {
    Actor actor = caller.actor;
    for (int given = 0; given < MOST_TURNS_AT_ONCE; given++) {
      List<Strand> ready = ready(actor);
      if (ready.isEmpty()) {
        if (!advance(actor)) {
          break;
        }
        given = 0;
        continue;
      }
      boolean callerMayGo = now >= present - TIE_MICROS && callerIsReady.getAsBoolean();
      int options = ready.size() + (callerMayGo ? 1 : 0);
      int chosen = options < 2 ? 0 : actor.surroundings.nextThread(options);
      if (chosen == ready.size()) {
        break;
      }
      Strand thread = ready.get(chosen);
      shareReadings(caller, thread);
      giveTurn(thread, actor);
      shareReadings(thread, caller);
    }
    now = present;
  }

  /** The threads that could run now in this actor's turn. */
  List<Strand> ready(Actor actor) {
    List<Strand> ready = new ArrayList<>();
    for (Strand thread : waiting()) {
      if (mayRun(thread, actor) && isReady(thread)) {
        ready.add(thread);
      }
    }
    return ready;
  }

  boolean isReady(Strand thread) {
    return (thread.due <= now || thread.ready.getAsBoolean())
        && !Monitors.isHeldByAnother(thread.monitor, thread);
  }

  /** When the earliest timer among these threads ends, with all that tie with it. */
  long nextDue(Predicate<Strand> among) {
    List<Strand> threads = waiting();
    long first = FOREVER;
    for (Strand thread : threads) {
      if (thread.due > now && among.test(thread)) {
        first = Math.min(first, thread.due);
      }
    }
    long last = first;
    for (Strand thread : threads) {
      if (thread.due > last && thread.due - first <= TIE_MICROS && among.test(thread)) {
        last = thread.due;
      }
    }
    return last;
  }

  boolean any(Predicate<Strand> test) {
    for (Strand thread : waiting()) {
      if (test.test(thread)) {
        return true;
      }
    }
    return false;
  }

  /** The program's threads may call the runner, which they can do only in the program's turn. */
  static boolean mayRun(Strand thread, Actor actor) {
    return actor.isProgram || !thread.owner.isProgram || thread.lent;
  }

  private boolean advance(Actor actor) {
    List<Strand> threads = waiting();
    if (threads.isEmpty()) {
      return false;
    }
    for (Strand thread : threads) {
      if (thread.lateWakes > MOST_LATE_WAKES) {
        thread.due = Math.max(thread.due, present);
      }
    }
    long next = Math.min(nextDue(thread -> mayRun(thread, actor)), present);
    if (next <= now) {
      return false;
    }
    for (Strand thread : threads) {
      if (thread.due > now && thread.due <= next) {
        thread.lateWakes += next < present - TIE_MICROS ? 1 : 0;
        if (thread.startedForUser && thread.owner != actor && thread.owner.place == actor.place) {
          actor.mayDiffer("it has a thread that keeps time");
        }
      }
    }
    now = next;
    return true;
  }

  /** What happens later must not read an earlier time. */
  private static void shareReadings(Strand from, Strand to) {
    if (!from.free
        && !to.free
        && from.latestReading > to.latestReading
        && from.latestReading < to.clock() + MOST_SHARED_LEAD_MICROS) {
      to.latestReading = from.latestReading;
    }
  }

  /** Returns when the thread waits again, has ended or has been set free. */
  void giveTurn(Strand thread, Actor actor) {
    if (!remove(thread)) {
      return;
    }
    Strand before = Strand.running;
    thread.actor = actor;
    thread.lent &= !actor.isProgram;
    turns++;
    Strand.running = thread;
    thread.hasTurn = true;
    thread.wake();
    awaitEndOfTurn(thread);
    Strand.running = before;
    thread.run.free.report(actor);
    if (thread.ended) {
      FreeThreads.join(thread.thread, 1000); // So that isAlive repeats.
    }
  }

  private synchronized void awaitEndOfTurn(Strand thread) {
    while (thread.hasTurn) {
      try {
        wait();
      } catch (InterruptedException e) {
        // Only a thread that is not simulated can have sent it, and it was not meant for this wait.
      }
    }
  }

  /** With {@code waitsAgain}, the thread joins those that wait. */
  synchronized void endTurn(Strand thread, boolean waitsAgain) {
    if (waitsAgain && !thread.free) {
      waiting.add(thread);
    }
    thread.hasTurn = false;
    notifyAll();
  }
}
