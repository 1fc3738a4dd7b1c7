package lowtide.determinism;

import static lowtide.determinism.Surroundings.FOREVER;

import java.util.ArrayList;
import java.util.List;
import lowtide.determinism.Waits.Kind;

/**
 * {@code synchronized}, {@code wait} and {@code notify}. The public methods are the agent's hooks.
 *
 * <p>The monitors are the real ones. A strand only waits, in simulated time, before it enters one
 * that a waiting strand holds.
 */
public final class Monitors {
  private static final int MOST_UNCHECKED = 32;

  /** The strands that hold monitors while others run. */
  private static volatile Strand[] holders = new Strand[0];

  /** Those in {@code wait}, the longest first. */
  private static final List<Strand> WAITERS = new ArrayList<>();

  private Monitors() {}

  static synchronized void reset() {
    holders = new Strand[0];
    WAITERS.clear();
  }

  /** The strand is about to let others run. */
  static void publish(Strand strand) {
    forgetLeft(strand);
    if (!strand.entered.isEmpty()) {
      setHolds(strand, true);
    }
  }

  static void withdraw(Strand strand) {
    if (!strand.entered.isEmpty()) {
      setHolds(strand, false);
    }
  }

  private static synchronized void setHolds(Strand strand, boolean holds) {
    List<Strand> changed = new ArrayList<>(List.of(holders));
    changed.remove(strand);
    if (holds) {
      changed.add(strand);
    }
    holders = changed.toArray(new Strand[0]);
  }

  private static void forgetLeft(Strand strand) {
    List<Object> entered = strand.entered;
    for (int i = entered.size() - 1; i >= 0; i--) {
      if (!Thread.holdsLock(entered.get(i))) {
        entered.remove(i);
      }
    }
  }

  static boolean isHeldByAnother(Object monitor, Strand asker) {
    if (monitor == null) {
      return false;
    }
    for (Strand holder : holders) {
      if (holder.thread != asker.thread && holder.monitor != monitor && !holder.free) {
        for (Object held : holder.entered.toArray()) {
          if (held == monitor) {
            return true;
          }
        }
      }
    }
    return false;
  }

  public static void beforeEnter(Object monitor) {
    Strand strand = Strand.simulated();
    if (strand == null || monitor == null) {
      return;
    }
    while (isHeldByAnother(monitor, strand) && !strand.free) {
      Waits.await(strand, () -> !isHeldByAnother(monitor, strand), FOREVER, Kind.WAIT);
      Unwinding.check(strand);
    }
    List<Object> entered = strand.entered;
    if (entered.size() % MOST_UNCHECKED == MOST_UNCHECKED - 1) {
      forgetLeft(strand);
    }
    if (entered.isEmpty() || entered.get(entered.size() - 1) != monitor) {
      entered.add(monitor);
    }
  }

  public static void wait(Object monitor) throws InterruptedException {
    wait(monitor, 0, 0);
  }

  public static void wait(Object monitor, long millis) throws InterruptedException {
    wait(monitor, millis, 0);
  }

  public static void wait(Object monitor, long millis, int nanos) throws InterruptedException {
    Strand strand = Strand.simulated();
    if (strand == null || millis < 0 || nanos < 0 || !Thread.holdsLock(monitor)) {
      Unwinding.check(Strand.runningFree());
      monitor.wait(millis, nanos);
      return;
    }
    Unwinding.check(strand);
    strand.notified = false;
    if (!Thread.currentThread().isInterrupted()) {
      waitOn(strand, monitor, millis == 0 && nanos == 0 ? FOREVER : Waits.micros(millis, nanos));
      Unwinding.check(strand);
    }
    if (!strand.notified && Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  private static void waitOn(Strand strand, Object monitor, long span) {
    // The JVM itself notifies those who wait on a thread when it ends.
    Thread joined = monitor instanceof Thread thread && thread.isAlive() ? thread : null;
    if (monitor instanceof Thread thread && thread.getState() == Thread.State.TERMINATED) {
      return;
    }
    synchronized (Monitors.class) {
      strand.monitor = monitor;
      WAITERS.add(strand);
    }
    try {
      Waits.await(
          strand,
          () -> strand.notified || strand.interruptPending || (joined != null && !joined.isAlive()),
          span,
          Kind.WAIT);
    } finally {
      synchronized (Monitors.class) {
        strand.monitor = null;
        WAITERS.remove(strand);
      }
    }
  }

  public static void notify(Object monitor) {
    if (Thread.holdsLock(monitor) && wake(monitor, false)) {
      monitor.notifyAll(); // A simulated waiter might swallow what was meant for a real one.
    } else {
      monitor.notify();
    }
  }

  public static void notifyAll(Object monitor) {
    monitor.notifyAll();
    wake(monitor, true);
  }

  /** Returns whether any strand waits on it. */
  private static synchronized boolean wake(Object monitor, boolean all) {
    boolean any = false;
    for (Strand waiter : WAITERS) {
      any |= waiter.monitor == monitor;
      if (waiter.monitor == monitor && !waiter.notified) {
        waiter.notified = true;
        Waits.woke(waiter);
        if (!all) {
          break;
        }
      }
    }
    return any;
  }
}
