package lowtide.host;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import lowtide.wire.FromJvm;
import lowtide.wire.Link;
import lowtide.wire.Out;
import lowtide.wire.Verdict;

/**
 * Ends a run in which the user's code keeps the turn: it blocks for real, or computes on and on.
 */
public final class Watchdog {
  private static final int COMPUTING_FACTOR = 30;

  /** Code that uses less of a processor than this is blocked, though a library's thread ticks. */
  private static final double IDLE_SHARE = 0.01;

  /** Whose turn it is. */
  public record Turn(Thread thread, Supplier<String> transform) {}

  private static volatile Turn turn;

  private final Link link;
  private final long limitNanos;

  private Watchdog(Link link, double limitSeconds) {
    this.link = link;
    this.limitNanos = (long) (limitSeconds * 1e9);
  }

  /** Returns whose turn it was. */
  public static Turn giveTurn(Turn next) {
    Turn last = turn;
    turn = next;
    return last;
  }

  /** Under a debugger there is no limit, and no watchdog. */
  static void start(Link link) {
    String limit = System.getProperty("lowtide.blockedSeconds");
    if (limit != null) {
      Thread thread =
          new Thread(new Watchdog(link, Double.parseDouble(limit))::watch, "lowtide-watchdog");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private void watch() {
    for (; ; ) {
      long watched = link.turn();
      if (watched < 0 || !lasts(watched, limitNanos / 10)) {
        lasts(link.turn(), limitNanos / 10);
        continue;
      }
      judge(watched);
    }
  }

  /** Returns once that turn has ended, or the run has. */
  private void judge(long watched) {
    long used = processorNanos();
    for (int spells = 1; lasts(watched, limitNanos); spells++) {
      long before = used;
      used = processorNanos();
      if (Math.abs(used - before) < IDLE_SHARE * limitNanos) {
        abandon(
            Verdict.HANG,
            "blocked-call",
            "It used no processor time for " + seconds(1) + " of real time.");
        return;
      }
      if (spells == COMPUTING_FACTOR) {
        abandon(
            Verdict.INCONCLUSIVE,
            "slow-call",
            "It computed for "
                + seconds(spells)
                + " on end. It may be an endless loop, or only slow: raise LOWTIDE_BLOCKED_SECONDS"
                + " to wait longer.");
        return;
      }
    }
  }

  private String seconds(int limits) {
    return String.valueOf(limits * limitNanos / 1e9).replaceFirst("\\.0$", "") + " s";
  }

  private synchronized boolean lasts(long watched, long nanos) {
    try {
      wait(Math.max(nanos / 1_000_000, 1));
    } catch (InterruptedException e) {
      return false;
    }
    return link.turn() == watched && turn != null;
  }

  /** Of the other threads, and of the processes that they may be waiting for. */
  private static long processorNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long sum = -threads.getCurrentThreadCpuTime();
    for (long thread : threads.getAllThreadIds()) {
      sum += Math.max(threads.getThreadCpuTime(thread), 0);
    }
    return sum
        + ProcessHandle.current()
            .descendants()
            .mapToLong(child -> child.info().totalCpuDuration().orElse(Duration.ZERO).toNanos())
            .sum();
  }

  private void abandon(Verdict verdict, String cause, String reason) {
    Turn stuck = turn;
    StackTraceElement[] stack = stuck.thread().getStackTrace();
    StringBuilder detail = new StringBuilder(reason).append(Stacks.frames(stack));
    Place place = Place.of(stack);
    for (Map.Entry<Thread, StackTraceElement[]> other : Thread.getAllStackTraces().entrySet()) {
      Thread thread = other.getKey();
      Place there = Place.of(other.getValue());
      boolean isUsers =
          !thread.getName().startsWith("lowtide-") && !thread.getName().equals("main");
      if (thread != stuck.thread() && isUsers && there.line() > 0) {
        detail
            .append("\nThe thread '")
            .append(thread.getName())
            .append("' is")
            .append(Stacks.frames(other.getValue()));
        place = place.line() > 0 ? place : there;
      }
    }
    link.send(
        Out.of(FromJvm.ABANDON)
            .number(verdict.ordinal())
            .blame(place.blame(stuck.transform().get(), cause, detail.toString())));
  }
}
