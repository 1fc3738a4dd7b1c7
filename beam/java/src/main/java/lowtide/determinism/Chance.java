package lowtide.determinism;

import java.lang.reflect.Field;
import java.security.SecureRandom;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Seeded chance. The public methods are the agent's hooks.
 *
 * <p>Each strand has one generator for the user's code, and one for each method of a library that
 * draws. So what a library draws only in a cold JVM changes nothing for anyone else.
 *
 * <p>A library's unseeded {@code Random} may outlive the run. It is therefore <em>stateless</em>:
 * each of its draws comes from the generator of whoever draws.
 */
public final class Chance {
  /** In place of the 48 bits of a Random's state. */
  private static final long STATELESS = 1L << 62;

  private static final String USER = "";
  private static final SplittableRandom REAL = new SplittableRandom(System.nanoTime());

  /** For static initializers, which draw the same in every JVM and in every run. */
  private static final ClassValue<SplittableRandom> INITIALIZERS =
      new ClassValue<>() {
        @Override
        protected SplittableRandom computeValue(Class<?> type) {
          return new SplittableRandom(mix(0, type.getName()));
        }
      };

  private static Field probe;
  private static Field secondarySeed;

  private Chance() {}

  /** For the agent to call, once it has opened java.lang. */
  public static void install() throws ReflectiveOperationException {
    probe = Thread.class.getDeclaredField("threadLocalRandomProbe");
    secondarySeed = Thread.class.getDeclaredField("threadLocalRandomSecondarySeed");
    probe.setAccessible(true);
    secondarySeed.setAccessible(true);
  }

  static long mix(long seed, String key) {
    long hash = new SplittableRandom(seed).nextLong();
    for (int i = 0; i < key.length(); i++) {
      hash = (hash ^ key.charAt(i)) * 0x100000001b3L;
    }
    return new SplittableRandom(hash).nextLong();
  }

  /** After ThreadLocalRandom has given this thread values from a counter of the JVM's. */
  public static void reseedThread() {
    Strand strand = Strand.simulated();
    if (strand != null) {
      seedThread(strand);
    }
  }

  /** A ForkJoinPool picks its queues by these. */
  static void seedThread(Strand strand) {
    if (probe == null) {
      return;
    }
    try {
      ThreadLocalRandom.current();
      probe.setInt(strand.thread, (int) strand.seed | 1);
      secondarySeed.setInt(strand.thread, (int) (strand.seed >>> 32) | 1);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static SplittableRandom generator(Strand strand, String site) {
    SplittableRandom generator = strand.generators.get(site);
    if (generator == null) {
      generator = new SplittableRandom(mix(strand.seed, site));
      strand.generators.put(site, generator);
    }
    return generator;
  }

  /** The generator of whoever is drawing, or null if the draw is to be real. */
  private static SplittableRandom generator() {
    Strand strand = Strand.simulated();
    if (strand == null) {
      return null;
    }
    if (strand.userIsDrawing) {
      strand.userIsDrawing = false;
      return generator(strand, USER);
    }
    Caller caller = Caller.find(strand);
    if (caller.isHousekeeping()) {
      Class<?> type = caller.initializedClass();
      return type == null ? null : INITIALIZERS.get(type);
    }
    if (caller.isForUser()) {
      tell(strand, strand.run.counts(caller));
    }
    return generator(strand, caller.isUser() ? USER : caller.site());
  }

  private static void tell(Strand strand, boolean observes) {
    strand.outside++;
    try {
      if (observes) {
        strand.actor.usedOutside(false);
      }
      strand.actor.mayDiffer("it draws on chance");
    } finally {
      strand.outside--;
    }
  }

  /** Before the user's code calls a generator that has its own state. */
  public static void userUsesGenerator() {
    Strand strand = Strand.simulated();
    if (strand != null) {
      tell(strand, true);
    }
  }

  /** Before the user's code makes a call that is sure to draw, and to run nothing else first. */
  public static void userDraws() {
    Strand strand = Strand.simulated();
    if (strand != null) {
      tell(strand, true);
      strand.userIsDrawing = true;
    }
  }

  /** In place of {@code Math.random} in the user's code. */
  public static double random() {
    Strand strand = Strand.simulated();
    if (strand == null) {
      return Math.random();
    }
    tell(strand, true);
    return generator(strand, USER).nextDouble();
  }

  /** At the end of {@code new Random()}. */
  public static void seed(Object random, AtomicLong state) {
    if (state == null || random instanceof SecureRandom || random instanceof ThreadLocalRandom) {
      return;
    }
    Strand strand = Strand.simulated();
    boolean users = strand != null && Caller.find(strand).isUser();
    state.set(users ? generator(strand, USER).nextLong() >>> 16 : STATELESS);
  }

  public static boolean isStateless(AtomicLong state) {
    return state.get() == STATELESS;
  }

  /** In place of {@code Random.next}. */
  public static int next(int bits) {
    SplittableRandom generator = generator();
    if (generator != null) {
      return (int) (generator.nextLong() >>> (64 - bits));
    }
    synchronized (REAL) {
      return (int) (REAL.nextLong() >>> (64 - bits));
    }
  }

  /** For each draw from ThreadLocalRandom, and the seed of a SplittableRandom. */
  public static long nextLong(long real) {
    SplittableRandom generator = generator();
    return generator == null ? real : generator.nextLong();
  }

  /** Whether it has filled the bytes. SHA1PRNG is the kind that programs seed themselves. */
  public static boolean fills(SecureRandom random, byte[] bytes) {
    SplittableRandom generator =
        Strand.simulated() == null || "SHA1PRNG".equals(random.getAlgorithm()) ? null : generator();
    if (generator != null) {
      generator.nextBytes(bytes);
    }
    return generator != null;
  }
}
