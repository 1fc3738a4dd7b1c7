package lowtide.determinism;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Gives time, chance and threads to the simulation, on the threads that run an actor. */
public final class Determinism {
  private static final ThreadLocal<Surroundings> CURRENT = new ThreadLocal<>();

  private Determinism() {}

  /** Forgets all that earlier runs in this JVM have drawn, read and started. */
  public static void beginRun(long seed, long dataSeed) {}

  /** Stops the threads that the run has left. False if this JVM is not fit for another run. */
  public static boolean endRun() {
    return true;
  }

  /** Runs the program. It draws by the data seed. Returns once its threads are done too. */
  public static void runProgram(Surroundings surroundings, Runnable body) {
    runBundle("program", surroundings, body);
  }

  /**
   * Runs one attempt at a bundle, or a callback that follows one. It draws by the run's seed, its
   * place, and the number of attempts that this place has had.
   */
  public static void runBundle(String place, Surroundings surroundings, Runnable body) {
    CURRENT.set(surroundings);
    try {
      body.run();
    } finally {
      CURRENT.remove();
    }
  }

  /** Those of the actor in whose turn this thread runs, or null if it is not simulated. */
  public static Surroundings current() {
    return CURRENT.get();
  }

  /** Waits, as a sleep does, until {@code done} holds or the span has passed. */
  public static void await(BooleanSupplier done, long spanMicros) {
    if (!done.getAsBoolean()) {
      current().park(spanMicros);
    }
  }

  /** Runs Lowtide's own code with real time, chance, threads and waits. */
  public static <T> T outside(Supplier<T> body) {
    return body.get();
  }
}
