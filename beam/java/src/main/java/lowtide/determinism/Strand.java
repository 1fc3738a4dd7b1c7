package lowtide.determinism;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BooleanSupplier;

/** A Java thread under simulation: an actor's own, or one that simulated code has started. */
final class Strand {
  /** The one strand that has the turn. */
  static volatile Strand running;

  final Run run;
  final Thread thread;

  /** Whether it runs an actor's body. It then waits in {@link Surroundings#park}. */
  final boolean isActor;

  /** The actor in whose turn it runs, or last ran. */
  Actor actor;

  /** The actor for which it was started, or has last taken a task from a pool. */
  Actor owner;

  /** The strand that this one interrupts on the same thread. */
  Strand outer;

  /** Above zero while it runs Lowtide's own code, where no hook applies. */
  volatile int outside;

  /** The kernel's status file for its thread. */
  volatile String statusFile;

  // Threads.
  int number;
  int children;
  boolean startedForUser;
  boolean startedByLibrary;
  ThreadPoolExecutor pool;
  boolean idleInPool;

  /** Whether a bundle has woken this thread of the program, which may then run in its turn. */
  boolean lent;

  volatile boolean arrived;
  volatile boolean hasTurn;
  volatile boolean ended;
  volatile boolean free;
  volatile boolean abandoned;

  /** How often it has tried to wait since it was abandoned. */
  int refusals;

  int ignoredInterrupts;

  // Waits.
  volatile boolean permit;
  volatile boolean notified;

  /** Holds the thread's interrupt status while it waits, as a real wait would clear that. */
  volatile boolean interruptPending;

  volatile boolean waits;

  /** Whether it waits in a static initializer. Whoever needs that class blocks for real. */
  volatile boolean inInitializer;

  BooleanSupplier ready;
  Waits.Kind kind;
  long due = Surroundings.FOREVER;
  int lateWakes;

  /** The object in whose {@code wait} it is. */
  volatile Object monitor;

  /** The monitors that it has entered. It may have left them since. */
  final List<Object> entered = new ArrayList<>();

  // Time.
  long offset;
  long latestReading = Long.MIN_VALUE;
  long freedAtNanos;
  boolean readsHarmlessly;
  int readings;
  int polls;
  final Map<Class<?>, int[]> libraryReadings = new HashMap<>();

  // Chance.
  final long seed;
  final Map<String, SplittableRandom> generators = new HashMap<>();
  boolean userIsDrawing;

  Strand(Run run, Thread thread, Actor actor, boolean isActor, long seed) {
    this.run = run;
    this.thread = thread;
    this.actor = actor;
    this.owner = actor;
    this.isActor = isActor;
    this.seed = seed;
  }

  /** The calling thread's, if hooks apply to it now. */
  static Strand simulated() {
    Strand strand = running;
    return strand != null && strand.thread == Thread.currentThread() && strand.outside == 0
        ? strand
        : null;
  }

  /** The calling thread's, if it runs free. */
  static Strand runningFree() {
    Run run = Run.current;
    Strand strand = run.free.everAny ? run.strands.get(Thread.currentThread()) : null;
    return strand != null && strand.free && strand.outside == 0 ? strand : null;
  }

  /** Its clock, without the lead that its readings have gained. */
  long clock() {
    if (free) {
      return latestReading + (System.nanoTime() - freedAtNanos) / 1000;
    }
    return isActor ? actor.surroundings.nowMicros() : run.scheduler.now + offset;
  }

  long reading() {
    return Math.max(clock(), latestReading);
  }

  /** Calls Lowtide's own code, or the surroundings, on this strand's thread. */
  void unhooked(Runnable body) {
    outside++;
    try {
      body.run();
    } finally {
      outside--;
    }
  }

  /** Really blocks until it is given the turn, or set free. That releases {@link #monitor}. */
  void awaitTurn() {
    Object gate = monitor == null ? this : monitor;
    synchronized (gate) {
      while (!hasTurn && !free) {
        try {
          gate.wait();
        } catch (InterruptedException e) {
          interruptPending = true;
        }
      }
    }
  }

  void wake() {
    Object waitedOn = monitor;
    Object gate = waitedOn == null ? this : waitedOn;
    synchronized (gate) {
      gate.notifyAll();
    }
  }
}
