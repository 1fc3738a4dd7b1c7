package lowtide.determinism;

/**
 * What the simulation offers to one actor: an attempt at a bundle, or the program itself.
 *
 * <p>Any thread that runs in the actor's turn may call it, one at a time.
 */
public interface Surroundings {
  /** A span that never ends. */
  long FOREVER = Long.MAX_VALUE;

  /** What this actor's clocks read, in microseconds since 1970. It moves only in {@link #park}. */
  long nowMicros();

  /**
   * Lets the simulation and other actors run for this long. The program's returns early when its
   * job ends.
   *
   * @throws Abandoned if the worker crashes meanwhile, and at every later call
   */
  void park(long spanMicros);

  /** False for a callback, in whose parks only its own clock moves. */
  default boolean letsOthersRun() {
    return true;
  }

  /** The actor's own thread is about to carry on after a sleep or a wait that has parked it. */
  default void awoke() {}

  /** Which of the threads that are ready runs next. 0 is the one that has waited longest. */
  default int nextThread(int ready) {
    return 0;
  }

  /** Cheap to repeat: the judge is told once for an attempt, and again after each park. */
  default void observe(Activity activity) {}

  /** Says why the running step's output may rightly differ between runs: "it reads the clock". */
  default void mayDiffer(String reason) {}

  /** Says in which call the actor waits for ever, or has slept many times. It does not park. */
  void blocked(String reason, StackTraceElement[] stack);

  /** Notes something that the running step does and the seed does not control: "uses a socket". */
  void escaped(String what);

  /** The user's code has opened this file to write. The path is absolute. */
  void wroteFile(String path);

  /** Any code has renamed a file. */
  void renamedFile(String from, String to);
}
