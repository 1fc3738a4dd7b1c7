package lowtide.determinism;

import static lowtide.determinism.Surroundings.FOREVER;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Sleeps, parks and interrupts in simulated time. The public methods are the agent's hooks. */
public final class Waits {
  enum Kind {
    /** Only time or an interrupt ends it. */
    SLEEP,
    /** Any thread or actor may end it. */
    WAIT,
    /** {@link Determinism#await}. */
    AWAIT
  }

  /** A span this long counts as endless. */
  private static final long AGES = 1000L * 365 * 86_400 * 1_000_000;

  /** {@code Unsafe.park} returns at once for this time. */
  private static final long NO_PARK = -1;

  private Waits() {}

  /** Waits until {@code ready} holds, which any thread may ask, or the span has passed. */
  static void await(Strand strand, BooleanSupplier ready, long span, Kind kind) {
    Unwinding.check(strand);
    boolean parked = false;
    strand.outside++;
    strand.interruptPending |= Thread.interrupted();
    strand.waits = true;
    Monitors.publish(strand);
    try {
      long total = span >= AGES ? FOREVER : span + (span > 0 ? lead(strand) : 0);
      Caller initializer = kind == Kind.WAIT ? Caller.initializer(strand) : null;
      strand.inInitializer = initializer != null;
      if (initializer != null && !initializer.isUser()) {
        waitForReal(strand, ready, total);
      } else if (strand.isActor) {
        parked = waitAsActor(strand, new ActorWait(strand, ready, total, kind));
      } else {
        waitAsThread(strand, ready, total, kind);
      }
    } catch (Abandoned e) {
      strand.abandoned = true;
    } finally {
      Monitors.withdraw(strand);
      resume(strand);
      strand.outside--;
    }
    if (span > 0) {
      strand.readings = 0;
      strand.polls = 0;
      strand.libraryReadings.clear();
    }
    if (parked) {
      strand.actor.surroundings.awoke();
    }
  }

  private static long lead(Strand strand) {
    return strand.reading() - strand.clock();
  }

  static void resume(Strand strand) {
    if (strand.isActor) {
      Strand.running = strand;
    }
    strand.waits = false;
    strand.inInitializer = false;
    if (strand.interruptPending) {
      strand.interruptPending = false;
      strand.thread.interrupt();
    }
  }

  /** A library's static initializer waits for real threads, and only in a cold JVM. */
  private static void waitForReal(Strand strand, BooleanSupplier ready, long span) {
    Object gate = strand.monitor == null ? strand : strand.monitor;
    long start = System.nanoTime();
    synchronized (gate) {
      while (!ready.getAsBoolean()) {
        if ((System.nanoTime() - start) / 1000 >= span) {
          strand.latestReading = strand.clock() + span;
          return;
        }
        try {
          gate.wait(1);
        } catch (InterruptedException e) {
          strand.interruptPending = true;
        }
      }
    }
  }

  private static void waitAsThread(Strand strand, BooleanSupplier ready, long span, Kind kind) {
    Scheduler scheduler = strand.run.scheduler;
    strand.ready = ready;
    strand.kind = kind;
    strand.due = span == FOREVER ? FOREVER : scheduler.now + span;
    strand.lateWakes = span == FOREVER ? 0 : strand.lateWakes;
    strand.lent &= kind != Kind.AWAIT;
    scheduler.endTurn(strand, true);
    strand.awaitTurn();
  }

  /** Only a real {@code wait} releases a monitor, so another thread then parks for the actor. */
  private static boolean waitAsActor(Strand strand, ActorWait wait) {
    if (strand.monitor == null) {
      wait.run();
      return wait.hasParked();
    }
    Throwable[] thrown = new Throwable[1];
    Runnable body =
        () -> {
          try {
            wait.run();
          } catch (RuntimeException | Error e) {
            thrown[0] = e;
          }
          strand.hasTurn = true;
          strand.wake();
        };
    strand.hasTurn = false;
    Thread deputy = new Thread(body, "lowtide-wait");
    deputy.setDaemon(true);
    deputy.start();
    strand.awaitTurn();
    if (thrown[0] instanceof Error error) {
      throw error;
    }
    if (thrown[0] instanceof RuntimeException exception) {
      throw exception;
    }
    return wait.hasParked();
  }

  static long micros(long millis, long nanos) {
    return millis >= AGES / 1000 ? FOREVER : millis * 1000 + (nanos + 999) / 1000;
  }

  private static void sleepMicros(Strand strand, long span) throws InterruptedException {
    Unwinding.check(strand);
    if (!Thread.currentThread().isInterrupted()) {
      Caller initializer = Caller.initializer(strand);
      if (initializer == null || span == FOREVER) {
        await(strand, () -> strand.interruptPending, Math.max(span, 1), Kind.SLEEP);
        Unwinding.check(strand);
      } else if (initializer.isUser()) {
        // Whoever else needed this class would block for real, so nobody else may run.
        strand.latestReading = strand.reading() + span;
      }
    }
    if (Thread.interrupted()) {
      throw new InterruptedException("sleep interrupted");
    }
  }

  public static void sleep(long millis) throws InterruptedException {
    sleep(millis, 0);
  }

  public static void sleep(long millis, int nanos) throws InterruptedException {
    Strand strand = Strand.simulated();
    if (strand == null || millis < 0 || nanos < 0 || nanos > 999_999) {
      Unwinding.check(Strand.runningFree());
      Thread.sleep(millis, nanos);
    } else {
      sleepMicros(strand, micros(millis, nanos));
    }
  }

  public static void sleep(Duration span) throws InterruptedException {
    if (!span.isNegative()) {
      sleep(TimeUnit.MILLISECONDS.convert(span), span.getNano() % 1_000_000);
    }
  }

  /** Before a static {@code sleep} that {@code owner} may inherit. Returns what is left of it. */
  public static long beforeSleep(long millis, Class<?> owner) throws InterruptedException {
    if (millis < 0 || !Thread.class.isAssignableFrom(owner) || Strand.simulated() == null) {
      return millis;
    }
    try {
      if (owner.getMethod("sleep", long.class).getDeclaringClass() != Thread.class) {
        return millis;
      }
    } catch (NoSuchMethodException e) {
      return millis;
    }
    sleep(millis);
    return 0;
  }

  /** Before {@code Unsafe.park}. Returns the time to pass to it. */
  public static long beforePark(long time, boolean absolute) {
    Strand strand = Strand.simulated();
    if (strand == null) {
      Strand free = Strand.runningFree();
      if (free != null && free.abandoned) {
        return refusePark(free);
      }
      return free != null && absolute
          ? time - free.clock() / 1000 + System.currentTimeMillis()
          : time;
    }
    if (!strand.abandoned && !strand.permit && !Thread.currentThread().isInterrupted()) {
      long span = time == 0 ? FOREVER : micros(time / 1_000_000, time % 1_000_000);
      if (absolute) {
        span = time > FOREVER / 1000 ? FOREVER : Math.max(time, 0) * 1000 - strand.reading();
      }
      if (span > 0) {
        await(strand, () -> strand.permit || strand.interruptPending, span, Kind.WAIT);
      }
    }
    strand.permit = false;
    return strand.abandoned ? refusePark(strand) : NO_PARK;
  }

  private static long refusePark(Strand strand) {
    Unwinding.leavePark(strand);
    return NO_PARK;
  }

  public static void beforeUnpark(Object thread) {
    Strand target = thread == null ? null : Run.current.strands.get(thread);
    for (; target != null; target = target.outer) {
      target.permit = true;
      woke(target);
    }
  }

  /** A pool may serve many actors. Its idle threads work for whoever has woken them. */
  static void woke(Strand target) {
    Strand waker = Strand.simulated();
    if (waker == null || target.isActor || target == waker) {
      return;
    }
    if (Pools.isIdle(target)) {
      target.owner = waker.lent ? waker.actor : waker.owner;
    }
    target.lent = !waker.actor.isProgram && target.kind != Kind.AWAIT;
  }

  /** Whether the interrupt is kept here, until the thread's next turn. */
  public static boolean keepsInterrupt(Thread thread) {
    Strand target = Run.current.strands.get(thread);
    while (target != null && !target.waits && thread != Thread.currentThread()) {
      target = target.outer;
    }
    if (target == null || !target.waits || target.free) {
      return false;
    }
    target.interruptPending = true;
    woke(target);
    return true;
  }

  public static boolean isInterrupted(boolean real, Thread thread) {
    if (real || thread == Thread.currentThread()) {
      return real;
    }
    Strand target = Run.current.strands.get(thread);
    return target != null && target.interruptPending;
  }
}
