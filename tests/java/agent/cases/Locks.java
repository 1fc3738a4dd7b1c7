import static lowtide.harness.World.bundles;
import static lowtide.harness.World.say;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import lowtide.harness.World;

public class Locks {
  static class Slow {
    static final int VALUE = Turns.after(10, 7);
  }

  static class Fetched {
    static final int VALUE = CompletableFuture.supplyAsync(Locks::fetch).join();
  }

  static int fetch() {
    return Turns.after(10, 8);
  }

  public static void initializers() {
    bundles(() -> say(Slow.VALUE), () -> say(Slow.VALUE));
    bundles(() -> say(Fetched.VALUE), () -> say(Fetched.VALUE));
    long before = Time.seconds();
    bundles(() -> say(Library.Warmed.VALUE));
    say(Time.seconds() - before);
  }

  synchronized void hold() throws Exception {
    Thread.sleep(10_000);
    say(Time.seconds());
  }

  public static void monitors() {
    Locks shared = new Locks();
    bundles(shared::hold, shared::hold);
    bundles(() -> Library.sleepLocked(10_000), () -> Library.sleepLocked(10_000));
    Map<Integer, Integer> cache = new ConcurrentHashMap<>();
    World.Body lookUp = () -> say(cache.computeIfAbsent(1, key -> Turns.after(10, 5)));
    bundles(lookUp, lookUp);
  }

  public static void waitAndNotify() {
    List<String> box = new ArrayList<>();
    World.Body take =
        () -> {
          synchronized (box) {
            while (box.isEmpty()) {
              box.wait();
            }
            say(box.remove(0));
          }
        };
    Runnable give =
        () -> {
          synchronized (Turns.after(5, box)) {
            box.add("gift");
            box.notify();
            Turns.after(5, 0);
          }
        };
    bundles(take, give::run);
    bundles(take, () -> new Thread(give).start());
  }

  public static void deadlock() {
    Object a = new Object();
    Object b = new Object();
    bundles(
        () -> {
          new Thread(() -> both(a, b)).start();
          both(b, a);
        });
  }

  static void both(Object first, Object second) {
    synchronized (first) {
      synchronized (Turns.after(1, second)) {
        say("both");
      }
    }
  }

  public static void programWaitsForEver() throws Exception {
    new CountDownLatch(1).await();
  }

  public static void crashInQueue() {
    Lock lock = new ReentrantLock(true);
    World.Body hold =
        () -> {
          lock.lock();
          try {
            Thread.sleep(10_000);
            say("held");
          } finally {
            lock.unlock();
          }
        };
    World.start(hold, Long.MAX_VALUE);
    World.start(hold, 1_000_000);
    bundles(hold);
    BlockingQueue<String> queue = new ArrayBlockingQueue<>(1);
    World.start(queue::take, 1_000_000);
    bundles(() -> say(queue.take()), () -> queue.add(Turns.after(5, "taken")));
  }

  public static void stubborn() {
    Runnable loop =
        () -> {
          while (true) {
            try {
              Thread.sleep(1000);
            } catch (Throwable ignored) {
              // It will not be stopped.
            }
          }
        };
    World.start(
        () -> {
          new Thread(loop).start();
          loop.run();
        },
        5_000_000);
    World.awaitBundles();
  }
}
