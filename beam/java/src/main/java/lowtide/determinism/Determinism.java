package lowtide.determinism;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import lowtide.determinism.Waits.Kind;

/** Gives time, chance and threads to the simulation, on the threads that run an actor. */
public final class Determinism {
  /** A reading further ahead than this is no drift: a test script has set the clock back. */
  private static final long MOST_DRIFT_MICROS = 1_000_000;

  private Determinism() {}

  /** Forgets all that earlier runs in this JVM have drawn, read and started. */
  public static void beginRun(long seed, long dataSeed) {
    Strand.running = null;
    Monitors.reset();
    Run.current = new Run(seed, dataSeed);
  }

  /** Stops the threads that the run has left. False if this JVM is not fit for another run. */
  public static boolean endRun() {
    boolean fit = Threads.stopAll(Run.current);
    if (fit) {
      beginRun(0, 0); // Lets go of the user's classes.
    }
    return fit;
  }

  /** Runs the program. It draws by the data seed. Returns once its threads are done too. */
  public static void runProgram(Surroundings surroundings, Runnable body) {
    Run run = Run.current;
    runActor(run, new Actor(surroundings, run.place("program"), true), run.dataSeed, body);
  }

  /**
   * Runs one attempt at a bundle, or a callback that follows one. It draws by the run's seed, its
   * place, and the number of attempts that this place has had.
   */
  public static void runBundle(String place, Surroundings surroundings, Runnable body) {
    Run run = Run.current;
    Actor actor = new Actor(surroundings, run.place(place), false);
    run.bundles++;
    // Keyed by place, so that one retry less leaves the draws of other places as they were.
    runActor(run, actor, Chance.mix(run.seed, place + " " + ++actor.place.attempts), body);
  }

  private static void runActor(Run run, Actor actor, long seed, Runnable body) {
    Strand strand = new Strand(run, Thread.currentThread(), actor, true, seed);
    Strand before = Strand.running;
    strand.outside = 1;
    Strand.running = strand;
    strand.outer = run.strands.put(strand.thread, strand);
    try {
      begin(strand);
      strand.outside = 0;
      letThreadsRun(strand);
      if (run.scheduler.any(
          each -> Threads.ticksForUser(each) && each.owner.place == actor.place)) {
        // What it waits for may be on its way.
        strand.unhooked(() -> actor.observe(Activity.READ_OUTSIDE));
      }
      body.run();
      if (actor.isProgram) {
        Threads.windDown(strand);
      } else {
        letThreadsRun(strand);
      }
      Unwinding.check(strand); // The body may have caught it.
      strand.unhooked(() -> run.free.report(actor));
    } finally {
      strand.outside = 1;
      actor.place.latestReading = strand.latestReading;
      Thread.interrupted();
      if (strand.outer == null) {
        run.strands.remove(strand.thread);
      } else {
        run.strands.put(strand.thread, strand.outer);
      }
      Strand.running = before != null && before.thread == strand.thread ? before : null;
    }
  }

  private static void begin(Strand strand) {
    Actor actor = strand.actor;
    strand.statusFile = StallWatcher.ownStatusFile();
    Chance.seedThread(strand);
    if (actor.place.latestReading < strand.clock() + MOST_DRIFT_MICROS) {
      strand.latestReading = actor.place.latestReading;
    }
    strand.run.scheduler.follow(actor);
    strand.run.stretches++;
    actor.resume();
  }

  private static void letThreadsRun(Strand strand) {
    Scheduler scheduler = strand.run.scheduler;
    if (scheduler.waiting().isEmpty()) {
      scheduler.now = scheduler.present();
    } else {
      Waits.await(strand, () -> true, 0, Kind.SLEEP);
    }
  }

  private static Strand own() {
    Strand strand = Run.current.strands.get(Thread.currentThread());
    return strand == null || strand.free ? null : strand;
  }

  /** Those of the actor in whose turn this thread runs, or null if it is not simulated. */
  public static Surroundings current() {
    Strand strand = own();
    return strand == null ? null : strand.actor.surroundings;
  }

  /** Waits, as a sleep does, until {@code done} holds or the span has passed. */
  public static void await(BooleanSupplier done, long spanMicros) {
    Strand strand = own();
    if (strand == null) {
      FreeThreads.poll(done, spanMicros);
    } else if (!done.getAsBoolean()) {
      // A new object for each wait, by which Threads.windDown tells one from the next.
      Waits.await(strand, done::getAsBoolean, Math.max(spanMicros, 0), Kind.AWAIT);
      Unwinding.check(strand);
    }
  }

  /** If a bundle has woken this thread of the program's, waits until the program runs again. */
  public static void awaitProgramsTurn() {
    Strand strand = own();
    if (strand != null && strand.owner.isProgram && !strand.actor.isProgram) {
      Waits.await(strand, () -> true, 0, Kind.AWAIT);
      Unwinding.check(strand);
    }
  }

  /** Runs Lowtide's own code with real time, chance, threads and waits. */
  public static <T> T outside(Supplier<T> body) {
    Strand strand = Run.current.strands.get(Thread.currentThread());
    if (strand == null || strand.outside > 0) {
      return body.get();
    }
    strand.outside++;
    Monitors.publish(strand); // Other actors may run meanwhile.
    try {
      return body.get();
    } finally {
      Monitors.withdraw(strand);
      if (!strand.free) {
        Strand.running = strand;
      }
      strand.outside--;
    }
  }
}
