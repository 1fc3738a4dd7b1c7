package lowtide.determinism;

/**
 * Gets a thread out of its code once its worker has crashed or its run has ended. The public
 * methods are the agent's hooks.
 *
 * <p>To throw from a park would leave the thread in the queue of a lock that others still use. So
 * the park ends as if by an interrupt, and {@link Abandoned} takes the place of the exception.
 */
public final class Unwinding {
  /** A wait that ignores so many interrupts gets the error itself. */
  private static final int MOST_INTERRUPTS = 8;

  /** Code that has caught the error so often will not stop, and its handlers are skipped. */
  private static final int MOST_CATCHES = 100;

  /** The handlers of a class that was not rewritten cannot be skipped. */
  private static final int MOST_REFUSALS = 10_000;

  private Unwinding() {}

  static void check(Strand strand) {
    if (strand == null || !strand.abandoned) {
      return;
    }
    if (++strand.refusals > MOST_REFUSALS) {
      strand.outside++;
      if (!strand.isActor) {
        strand.run.scheduler.endTurn(strand, false);
      }
      while (true) {
        FreeThreads.join(Thread.currentThread(), 0);
      }
    }
    strand.ignoredInterrupts = 0;
    Thread.interrupted();
    throw new Abandoned();
  }

  static void leavePark(Strand strand) {
    if (++strand.ignoredInterrupts > MOST_INTERRUPTS) {
      check(strand);
    }
    strand.thread.interrupt();
  }

  private static Strand abandoned() {
    Strand strand = Strand.simulated();
    strand = strand == null ? Strand.runningFree() : strand;
    return strand != null && strand.abandoned ? strand : null;
  }

  public static void check() {
    check(abandoned());
  }

  /** Makes {@code Lock.lock} give up as {@code lockInterruptibly} would. */
  public static boolean isInterruptible(boolean asked) {
    return asked || abandoned() != null;
  }

  /** At the start of a handler for Throwable or Error. */
  public static void caught() {
    Strand strand = abandoned();
    if (strand != null && strand.refusals > MOST_CATCHES) {
      throw new Abandoned();
    }
  }

  /** Whether to keep quiet about what has ended this thread. */
  public static boolean hides(Throwable uncaught) {
    return uncaught instanceof Abandoned || abandoned() != null;
  }
}
