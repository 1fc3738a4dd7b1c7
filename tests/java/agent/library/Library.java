import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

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

  /** Its static initializer waits for a thread. */
  public static final class Warmed {
    public static final int VALUE =
        CompletableFuture.supplyAsync(Library::slowly, task -> new Thread(task).start()).join();
  }

  private static int slowly() {
    LockSupport.parkNanos(100_000_000);
    return 9;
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
