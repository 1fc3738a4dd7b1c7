import static lowtide.harness.World.bundles;
import static lowtide.harness.World.say;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.Date;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import lowtide.harness.World;

public class Time {
  static long seconds() {
    return (System.currentTimeMillis() - World.START_MICROS / 1000) / 1000;
  }

  public static void clocks() {
    bundles(
        () -> {
          TimeUnit.DAYS.sleep(1);
          say(Instant.now().getEpochSecond());
          say(LocalDate.now(ZoneOffset.UTC));
          say(new Date().getTime() / 1000);
          say(Calendar.getInstance().getTimeInMillis() / 1000);
          say(Clock.systemUTC().millis() / 1000);
        });
  }

  public static void busyWait() {
    bundles(
        () -> {
          long end = System.nanoTime() + 2_000_000_000L;
          while (System.nanoTime() < end) {}
          say(seconds());
        });
  }

  public static void serializedReference() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new ObjectOutputStream(bytes).writeObject((LongSupplier & Serializable) System::nanoTime);
    Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    say(((LongSupplier) copy).getAsLong() / 1_000_000_000);
  }

  public static void timeouts() {
    bundles(
        () -> {
          say(new CountDownLatch(1).await(1, TimeUnit.HOURS));
          say(new SynchronousQueue<>().poll(1, TimeUnit.HOURS));
          Object lock = new Object();
          synchronized (lock) {
            lock.wait(3_600_000);
          }
          say(new CompletableFuture<>().completeOnTimeout("late", 1, TimeUnit.HOURS).get());
          say(seconds());
        });
  }

  public static void quietSleep() {
    bundles(
        () -> {
          Library.touch();
          Thread.sleep(5);
          new java.text.SimpleDateFormat("yyyy");
          Executors.newSingleThreadExecutor().submit(() -> 1).get(1, TimeUnit.SECONDS);
        });
  }

  public static void harmlessReading() {
    bundles(
        () -> {
          long start = System.nanoTime();
          PrintStream log = new PrintStream(OutputStream.nullOutputStream());
          log.println(Instant.now().plusSeconds(1) + " took " + (System.nanoTime() - start) / 1000);
        });
  }

  public static void steeringReading() {
    bundles(
        () -> {
          Instant later = Instant.now().plusSeconds(1);
          if (later.isAfter(Instant.EPOCH)) {
            say("later");
          }
        });
  }

  public static void endlessSleep() {
    bundles(() -> Thread.sleep(Long.MAX_VALUE));
  }
}
