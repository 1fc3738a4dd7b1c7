package lowtide.determinism;

import java.time.Instant;

/**
 * The simulated clock. The public methods are the agent's hooks.
 *
 * <p>Each reading by the user's code is later than the last, so that a busy wait ends. How often a
 * library reads depends on its caches, so its readings move the clock only when it seems to spin.
 */
public final class Clocks {
  private static final long REAL = Long.MIN_VALUE;
  private static final int SPIN_READINGS = 1_000;

  /** Parts of Beam that end, or emit, when the clock says so. */
  private static final String[] STEERED = {
    "org.apache.beam.sdk.io.BoundedReadFromUnboundedSource",
    "org.apache.beam.sdk.io.CountingSource",
    "org.apache.beam.sdk.transforms.Watch"
  };

  private static int initializerReadings;

  private Clocks() {}

  public static long currentTimeMillis() {
    long micros = read();
    return micros == REAL ? System.currentTimeMillis() : Math.floorDiv(micros, 1000);
  }

  public static long nanoTime() {
    long micros = read();
    return micros == REAL ? System.nanoTime() : micros * 1000;
  }

  public static Instant instant(Instant real) {
    long micros = read();
    return micros == REAL
        ? real
        : Instant.ofEpochSecond(micros / 1_000_000, micros % 1_000_000 * 1000);
  }

  /** The user's code cannot act on the next reading. */
  public static void beforeHarmlessReading() {
    setHarmless(true);
  }

  public static void afterHarmlessReading() {
    setHarmless(false);
  }

  private static void setHarmless(boolean harmless) {
    Strand strand = Strand.simulated();
    if (strand != null) {
      strand.readsHarmlessly = harmless;
    }
  }

  /** In a serialized method reference, names the class that the compiler had named. */
  public static String originalClass(String name) {
    if (name.equals("lowtide/determinism/Waits")) {
      return "java/lang/Thread";
    }
    return name.startsWith("lowtide/determinism/Clocks") ? "java/lang/System" : name;
  }

  /** For calls in the user's own classes, which need no look at the stack. */
  public static final class ForUser {
    private ForUser() {}

    public static long currentTimeMillis() {
      Strand strand = Strand.simulated();
      return strand == null ? Clocks.currentTimeMillis() : Math.floorDiv(byUser(strand), 1000);
    }

    public static long nanoTime() {
      Strand strand = Strand.simulated();
      return strand == null ? Clocks.nanoTime() : byUser(strand) * 1000;
    }
  }

  /** For the JDK's locks, queues and timers, whose readings only measure a timeout. */
  public static final class ForTimeouts {
    private ForTimeouts() {}

    public static long currentTimeMillis() {
      Strand strand = Strand.simulated();
      return strand == null ? Clocks.currentTimeMillis() : Math.floorDiv(quietly(strand), 1000);
    }

    public static long nanoTime() {
      Strand strand = Strand.simulated();
      return strand == null ? Clocks.nanoTime() : quietly(strand) * 1000;
    }

    /** They spin only for the last microsecond of a timeout. */
    private static long quietly(Strand strand) {
      return advance(strand, count(strand, ForTimeouts.class) % SPIN_READINGS == 0 ? 1 : 0);
    }
  }

  private static long read() {
    Strand strand = Strand.simulated();
    if (strand == null) {
      Strand free = Strand.runningFree();
      return free == null ? REAL : free.clock();
    }
    Caller caller = Caller.find(strand);
    if (caller.isUser()) {
      return byUser(strand);
    }
    if (caller.isHousekeeping()) {
      return caller.initializedClass() == null ? REAL : strand.reading() + spinOfInitializer();
    }
    if ((caller.isForUser() && !caller.isThroughBeam()) || isSteered(caller)) {
      tell(strand, strand.run.counts(caller));
    }
    boolean spins = count(strand, caller.askingClass()) % SPIN_READINGS == 0;
    return advance(strand, spins ? 10_000 : 0);
  }

  /** An initializer that waits for the clock to tick must end, and leave no trace. */
  private static long spinOfInitializer() {
    return ++initializerReadings / SPIN_READINGS * 1000L;
  }

  private static boolean isSteered(Caller caller) {
    for (String prefix : STEERED) {
      if (caller.askingClass().getName().startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static int count(Strand strand, Class<?> asker) {
    return ++strand.libraryReadings.computeIfAbsent(asker, unused -> new int[1])[0];
  }

  private static long byUser(Strand strand) {
    tell(strand, !strand.readsHarmlessly);
    Switches.poll();
    return advance(strand, Math.min(1 + strand.readings++ / 1000, 100));
  }

  private static void tell(Strand strand, boolean observes) {
    strand.outside++;
    try {
      if (observes) {
        strand.actor.observe(Activity.READ_CLOCK);
      }
      strand.actor.mayDiffer("it reads the clock");
    } finally {
      strand.outside--;
    }
  }

  private static long advance(Strand strand, long step) {
    strand.latestReading = Math.max(strand.clock(), strand.latestReading + step);
    return strand.latestReading;
  }
}
