import static lowtide.harness.World.bundles;
import static lowtide.harness.World.say;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import lowtide.harness.World;

public class Turns {
  static volatile boolean flag;

  static <T> T after(long seconds, T value) {
    try {
      Thread.sleep(seconds * 1000);
    } catch (InterruptedException e) {
      say("interrupted at " + Time.seconds());
    }
    return value;
  }

  public static void pool() {
    bundles(
        () -> {
          ExecutorService pool = Executors.newFixedThreadPool(3);
          CompletionService<Integer> done = new ExecutorCompletionService<>(pool);
          List.of(30, 10, 20).forEach(n -> done.submit(() -> after(n, n)));
          for (int i = 0; i < 3; i++) {
            say(done.take().get());
          }
          pool.shutdown();
          say(pool.awaitTermination(1, TimeUnit.DAYS));
          say(Time.seconds());
        });
  }

  public static void race() {
    bundles(
        () -> {
          List<Integer> order = Collections.synchronizedList(new ArrayList<>());
          IntStream.range(0, 12).parallel().forEach(n -> order.add(after(1, n)));
          say(order);
          say(CompletableFuture.supplyAsync(() -> Thread.currentThread().getName()).get());
          say(Library.POOL.submit(() -> after(1, Math.random())).get());
        });
  }

  /** With so many, some share a queue of the common pool. */
  public static void manyStreams() {
    AtomicInteger sum = new AtomicInteger();
    World.Body[] bodies = new World.Body[12];
    Arrays.fill(
        bodies,
        (World.Body)
            () ->
                IntStream.range(0, 9).parallel().forEach(n -> sum.addAndGet(after(1 + n % 3, n))));
    bundles(bodies);
    say(sum);
  }

  public static void joinAndInterrupt() {
    bundles(
        () -> {
          Thread thread =
              new Thread() {
                @Override
                public void run() {
                  try {
                    sleep(60_000);
                  } catch (InterruptedException e) {
                    say("interrupted at " + Time.seconds());
                  }
                }
              };
          thread.start();
          thread.join(5_000);
          thread.interrupt();
          say(thread.isInterrupted());
          thread.join();
          say(thread.getName() + " " + thread.isAlive());
        });
  }

  public static void ticks() {
    bundles(
        () -> {
          AtomicInteger count = new AtomicInteger();
          Executors.newScheduledThreadPool(1)
              .scheduleAtFixedRate(count::incrementAndGet, 1, 1, TimeUnit.SECONDS);
          new Timer()
              .schedule(
                  new TimerTask() {
                    @Override
                    public void run() {
                      say("timer at " + Time.seconds());
                    }
                  },
                  7_000);
          Thread.sleep(10_500);
          say(count);
        });
  }

  public static void spin() {
    bundles(
        () -> {
          new Thread(() -> flag = after(3, true)).start();
          while (!flag) {}
          say(Time.seconds());
        });
  }

  public static void programsThreads() throws Exception {
    CountDownLatch latch = new CountDownLatch(1);
    World.start(() -> after(100, latch).countDown(), Long.MAX_VALUE);
    new Thread(
            () -> {
              World.awaitBundles();
              say(after(1000, "last"));
            })
        .start();
    latch.await();
    say(Time.seconds() / 50);
  }

  public static void sharedPool() throws Exception {
    say(CompletableFuture.supplyAsync(() -> 1).get());
    ExecutorService pool = Executors.newSingleThreadExecutor();
    say(pool.submit(() -> 2).get());
    bundles(
        () -> say(pool.submit(() -> after(1, 3)).get()),
        () -> say(CompletableFuture.supplyAsync(() -> after(2, 4)).get()));
  }

  public static void programsServer() {
    BlockingQueue<CompletableFuture<String>> requests = new LinkedBlockingQueue<>();
    Executors.newSingleThreadExecutor().submit(() -> requests.take().complete(after(2, "served")));
    bundles(
        () -> {
          CompletableFuture<String> answer = new CompletableFuture<>();
          requests.add(answer);
          say(answer.get(5, TimeUnit.SECONDS));
        });
  }
}
