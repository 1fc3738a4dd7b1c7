package lowtide.determinism;

import lowtide.determinism.Waits.Kind;

/** Where code that does not wait gives up its turn all the same. These are the agent's hooks. */
public final class Switches {
  /** Among threads, code that asks this often and never waits has taken this long. */
  private static final int BUSY_POLLS = 1_000;

  private static final long BUSY_POLLS_MICROS = 10_000;

  private Switches() {}

  /** The user's code looks at something that another thread may change. */
  public static void poll() {
    count(false);
  }

  /** The JDK goes round a loop that only another thread or actor can end. */
  public static void spin() {
    count(true);
  }

  private static void count(boolean mustWait) {
    Strand strand = Strand.simulated();
    if (strand != null && ++strand.polls >= BUSY_POLLS) {
      strand.polls = 0;
      Unwinding.check(strand);
      if ((mustWait || othersMayAct(strand)) && Caller.initializer(strand) == null) {
        Waits.await(strand, () -> false, BUSY_POLLS_MICROS, Kind.SLEEP);
        Unwinding.check(strand);
      }
    }
  }

  private static boolean othersMayAct(Strand strand) {
    Scheduler scheduler = strand.run.scheduler;
    return !strand.isActor
        || scheduler.any(each -> Threads.ticksForUser(each) || each.ready.getAsBoolean());
  }

  /** A thread may be overtaken where the user's code takes a lock, or uses a queue or a pool. */
  public static void maySwitch() {
    Strand strand = Strand.simulated();
    if (strand == null || strand.abandoned || strand.run.threadsStarted == 0) {
      return;
    }
    boolean switches;
    strand.outside++;
    try {
      switches =
          !strand.run.scheduler.ready(strand.actor).isEmpty()
              && Caller.initializer(strand) == null
              && strand.actor.surroundings.nextThread(2) == 1;
    } finally {
      strand.outside--;
    }
    if (switches) {
      Waits.await(strand, () -> true, 0, Kind.SLEEP);
      Unwinding.check(strand);
    }
  }
}
