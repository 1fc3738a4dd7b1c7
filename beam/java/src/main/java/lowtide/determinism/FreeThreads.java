package lowtide.determinism;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/**
 * The threads and processes of a run that the scheduler does not control. They take real time, so
 * while there are any, a wait takes some too.
 */
final class FreeThreads {
  /** For this long after one has begun, simulated time is no faster than real time. */
  private static final long GRACE_MICROS = 1_000_000;

  private static final long SHORTEST_GRACE_MICROS = 2_000;
  private static final long LONGEST_WAIT_MICROS = 5_000_000;

  volatile boolean everAny;
  private final List<BooleanSupplier> alive = new CopyOnWriteArrayList<>();
  private volatile long latestStartNanos;

  /** Why a thread was set free, until an actor has been told. */
  private volatile String untold;

  void add(BooleanSupplier isAlive) {
    everAny = true;
    latestStartNanos = System.nanoTime();
    alive.add(isAlive);
  }

  void add(Strand thread) {
    thread.freedAtNanos = System.nanoTime();
    thread.free = true;
    add(() -> !thread.ended);
  }

  /** Lets a thread that waits or has the turn run beside the others from now on. */
  void release(Strand thread, long skippedMicros, String why) {
    Scheduler scheduler = thread.run.scheduler;
    synchronized (scheduler) {
      if (thread.free || thread.ended || !(thread.hasTurn || scheduler.remove(thread))) {
        return;
      }
      thread.latestReading = thread.reading() + skippedMicros;
      untold = why;
      add(thread);
      if (thread.hasTurn) {
        scheduler.endTurn(thread, false);
        return;
      }
    }
    thread.wake();
  }

  void report(Actor actor) {
    String why = untold;
    if (why != null) {
      untold = null;
      actor.escaped(why);
    }
  }

  boolean any() {
    if (everAny) {
      alive.removeIf(each -> !each.getAsBoolean());
    }
    return !alive.isEmpty();
  }

  /** Gives them real time before so much simulated time passes. Returns whether there is news. */
  boolean waitFor(BooleanSupplier news, long spanMicros, boolean sleeps) {
    if (!any()) {
      return false;
    }
    long grace = GRACE_MICROS - (System.nanoTime() - latestStartNanos) / 1000;
    long most = sleeps ? Math.max(grace, SHORTEST_GRACE_MICROS) : LONGEST_WAIT_MICROS;
    poll(() -> news.getAsBoolean() || !any(), Math.min(spanMicros, most));
    // What a thread of the JVM's hands on, such as a process's exit, comes a little later.
    return poll(news, any() ? 0 : 20_000);
  }

  /** Returns whether there is news. If there never is, the runner's watchdog ends the wait. */
  boolean waitWhileAny(BooleanSupplier news) {
    poll(() -> news.getAsBoolean() || !any(), Surroundings.FOREVER);
    return news.getAsBoolean();
  }

  static boolean poll(BooleanSupplier done, long spanMicros) {
    long start = System.nanoTime();
    while (!done.getAsBoolean()) {
      long elapsed = (System.nanoTime() - start) / 1000;
      if (elapsed >= spanMicros) {
        return false;
      }
      try {
        Thread.sleep(Math.max(1, Math.min(elapsed / 10_000, 100)));
      } catch (InterruptedException e) {
        // The caller looks at its own condition again.
      }
    }
    return true;
  }

  static void join(Thread thread, long millis) {
    try {
      thread.join(millis);
    } catch (InterruptedException e) {
      // The caller does not rely on the thread's end.
    }
  }
}
