package lowtide.determinism;

import static lowtide.determinism.Surroundings.FOREVER;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import lowtide.determinism.Waits.Kind;

/**
 * One wait of a bundle or of the program. Nothing can end a park early, so an actor that waits for
 * another one polls.
 */
final class ActorWait {
  private static final long SHORTEST_POLL = 1_000;
  private static final long HOUR = 3_600_000_000L;

  /** How long a wait without a timeout goes on once nobody is left asleep who might end it. */
  private static final long BUNDLES_PATIENCE = HOUR / 6;

  /** The program's job may be idle for long before it does what the program waits for. */
  private static final long PROGRAMS_PATIENCE = 400 * 24 * HOUR;

  /** A bundle that has overslept by more than this is held up by a fault. */
  private static final long OVERDUE = 10_000;

  /** A thread of the JVM's own may yet end the wait. */
  private static final long LAST_CHANCE = 50_000;

  private static final int MANY_PARKS = 1_000;

  private final Strand strand;
  private final Actor actor;
  private final Run run;
  private final Scheduler scheduler;
  private final BooleanSupplier ready;
  private final Kind kind;
  private final boolean timed;
  private final boolean forLock;
  private long left;
  private long waited;
  private long hopeless;
  private long parks;
  private long skipped;
  private long skips;

  ActorWait(Strand strand, BooleanSupplier ready, long span, Kind kind) {
    this.strand = strand;
    this.actor = strand.actor;
    this.run = strand.run;
    this.scheduler = run.scheduler;
    this.ready = ready;
    this.kind = kind;
    this.timed = span != FOREVER;
    this.left = span;
    Object blocker = LockSupport.getBlocker(strand.thread);
    this.forLock =
        blocker != null && blocker.getClass().getName().matches(".*(Lock|Semaphore)\\$.*");
  }

  boolean hasParked() {
    return parks > 0;
  }

  void run() {
    scheduler.follow(actor);
    while (true) {
      scheduler.run(strand, this::isOver);
      if (isOver()) {
        return;
      }
      if (hopeless >= (actor.isProgram ? PROGRAMS_PATIENCE : BUNDLES_PATIENCE)
          || !(actor.surroundings.letsOthersRun() || isHopeful())) {
        giveUp();
        continue;
      }
      long span = nextSpan();
      if (kind != Kind.AWAIT && run.free.waitFor(this::hasNews, span, kind == Kind.SLEEP)) {
        continue;
      }
      long bundles = run.bundles;
      boolean hopeful = isHopeful();
      if (strand.inInitializer
          && ++skips < MANY_PARKS
          && (timed || scheduler.any(thread -> thread.due != FOREVER))) {
        skip(span);
      } else {
        park(span);
      }
      hopeful |= isHopeful() || (actor.isProgram && run.bundles != bundles);
      hopeless = hopeful ? 0 : hopeless + span;
    }
  }

  /** Workers share locks only here. So one's pause must not run out another's timeout. */
  private boolean isOver() {
    boolean timedOut =
        left <= 0 && !(forLock && actor.surroundings.letsOthersRun() && anotherIsOverdue());
    return (timedOut || ready.getAsBoolean()) && !Monitors.isHeldByAnother(strand.monitor, strand);
  }

  private boolean hasNews() {
    return isOver() || !scheduler.ready(actor).isEmpty();
  }

  private boolean anotherIsOverdue() {
    for (Actor other : run.parked) {
      if (!other.isProgram && other.wakesAt < scheduler.present() - OVERDUE) {
        return true;
      }
    }
    return false;
  }

  private boolean isHopeful() {
    if (timed || kind != Kind.WAIT) {
      return true;
    }
    for (Actor other : run.parked) {
      if (other.wakesAt != FOREVER && !other.polls && actor.surroundings.letsOthersRun()) {
        return true;
      }
    }
    // Whether a job that the program waits for can still get anywhere is for the judge to say.
    return scheduler.any(
        thread ->
            thread.due != FOREVER
                || (actor.isProgram ? thread.kind == Kind.AWAIT : scheduler.isReady(thread)));
  }

  private void giveUp() {
    hopeless = 0;
    if (!FreeThreads.poll(this::hasNews, LAST_CHANCE) && !run.free.waitWhileAny(this::hasNews)) {
      tellBlocked(
          "it waits for a lock, latch, future or queue, and no thread is left to release it"
              + Threads.whereTheyWait(run));
      park(FOREVER);
    }
  }

  private long nextSpan() {
    boolean polls = kind == Kind.WAIT || left <= 0 || othersMayNeedIt();
    long span = polls ? pollSpan() : FOREVER;
    long due = scheduler.nextDue(thread -> kind == Kind.WAIT || thread.owner == actor);
    if (due != FOREVER) {
      // Past many ticks, a wait that must end by itself lets the threads catch up in batches.
      boolean batches = parks > MANY_PARKS && (timed || actor.isProgram);
      long least = batches ? Math.min(waited / 100, HOUR) : 1;
      span = Math.min(span, Math.max(due - scheduler.present(), least));
    }
    if (!scheduler.ready(actor).isEmpty()) {
      span = Math.min(span, Math.max(waited / 16, SHORTEST_POLL));
    }
    return left > 0 ? Math.min(span, left) : span;
  }

  /** A bundle may wake a thread of the program's, which may then need the program's turn. */
  private boolean othersMayNeedIt() {
    if (!actor.isProgram) {
      return kind == Kind.AWAIT && !timed;
    }
    return scheduler.any(
        thread -> thread.owner == actor && thread.kind == Kind.WAIT && !Pools.isIdle(thread));
  }

  /** Polls back off, but a lock is most likely free just after another bundle has woken. */
  private long pollSpan() {
    if (actor.isProgram) {
      return Math.max(Math.min(waited / 4, Math.max(hopeless, HOUR / 6)), SHORTEST_POLL);
    }
    long span = Math.max(3 * Math.min(waited, HOUR), SHORTEST_POLL);
    span = Math.min(span, timed ? Math.max(HOUR, waited / 16) : BUNDLES_PATIENCE);
    long present = scheduler.present();
    for (Actor other : run.parked) {
      if (other.wakesAt != FOREVER && (!other.polls || other.wakesAt <= present + SHORTEST_POLL)) {
        long soon = Math.abs(other.wakesAt - present) + SHORTEST_POLL;
        span = Math.min(span, Math.max(soon, waited / 16));
      }
    }
    return span;
  }

  /** Lets time pass for this actor and for threads, while no other actor runs. */
  private void skip(long span) {
    skipped += span;
    strand.latestReading = Math.max(strand.latestReading, strand.clock() + skipped);
    scheduler.skip(span);
    waited += span;
    left -= timed ? span : 0;
  }

  private void park(long span) {
    if (kind == Kind.SLEEP && span == FOREVER) {
      tellBlocked("It sleeps for ever.");
    } else if (!actor.isProgram && ++actor.sleeps % MANY_PARKS == 0) {
      tellBlocked("It sleeps again and again.");
    }
    long ticking = scheduler.waiting().stream().filter(Threads::ticksForUser).count();
    if (kind == Kind.WAIT && ticking + (timed ? 1 : 0) > 1) {
      actor.observe(Activity.READ_OUTSIDE); // A thread that ticks may hide one that will end.
    }
    long before = actor.surroundings.nowMicros();
    actor.wakesAt = span == FOREVER ? FOREVER : scheduler.present() + span;
    actor.polls = kind == Kind.WAIT && !timed;
    run.parked.add(actor);
    try {
      actor.surroundings.park(span);
    } finally {
      run.parked.remove(actor);
    }
    parks++;
    long felt = Math.max(actor.surroundings.nowMicros() - before, 0);
    if (!actor.isProgram && span != FOREVER) {
      felt = Math.max(felt, span); // Its clock may have been set back.
    }
    waited += felt;
    left -= timed ? felt : 0;
    run.stretches++;
    actor.resume();
    scheduler.follow(actor);
    run.free.report(actor);
  }

  private void tellBlocked(String reason) {
    actor.surroundings.blocked(reason, Caller.stackOf(strand.thread));
  }
}
