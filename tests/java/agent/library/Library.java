import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A library, which a warm JVM has initialised already. */
public final class Library {
  public static final ExecutorService POOL = Executors.newFixedThreadPool(2);
  private static final Random RANDOM = new Random();
  private static final long LOADED = System.nanoTime() + UUID.randomUUID().hashCode();
  private static String name;

  /** Its thread is started by a static initializer. */
  public static final class Eager {
    public static final ExecutorService POOL = Executors.newSingleThreadExecutor();

    static {
      POOL.execute(() -> {});
    }
  }

  public static void touch() {}

  public static int draw() {
    nameOnce();
    return RANDOM.nextInt(1_000_000);
  }

  private static void nameOnce() {
    name = name == null ? UUID.randomUUID() + " " + RANDOM.nextLong() + System.nanoTime() : name;
  }

  public static synchronized void sleepLocked(long millis) throws InterruptedException {
    Thread.sleep(millis);
  }
}
