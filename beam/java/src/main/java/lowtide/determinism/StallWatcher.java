package lowtide.determinism;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Sets free a thread that cannot end its turn, or that a stalled actor holds up. One that only
 * waits for a processor or a disk is not stalled, so a busy machine does not change a run.
 */
final class StallWatcher implements Runnable {
  private static final long LOOK_MICROS = 10_000;

  /** How many looks must find a thread asleep in the kernel: on a socket, or on anything else. */
  private static final int LOOKS_AT_SOCKET = 2;

  private static final int LOOKS_AT_OTHERS = 100;

  /** A thread that computes for 5 s without a wait may be spinning until another one acts. */
  private static final long SPIN_TICKS = 500;

  private static final Pattern SOCKET_CLASSES =
      Pattern.compile("(sun\\.nio\\.ch|java\\.net|io\\.netty)\\.(?!.*File).*");

  private static final ThreadLocal<String> STATUS_FILE = new ThreadLocal<>();
  private static Thread watcher;

  private Strand watched;
  private long turn;
  private int looksAsleep;
  private long firstTicks;
  private long stalledMicros;

  private StallWatcher() {}

  static synchronized void start() {
    if (watcher == null) {
      watcher = new Thread(null, new StallWatcher(), "lowtide-stalls", 0, false);
      watcher.setDaemon(true);
      watcher.setContextClassLoader(null);
      watcher.start();
    }
  }

  static String ownStatusFile() {
    if (STATUS_FILE.get() == null) {
      try {
        STATUS_FILE.set("/proc/" + Files.readSymbolicLink(Path.of("/proc/thread-self")) + "/stat");
      } catch (IOException e) {
        return null; // Without /proc, stalls are left to the runner's watchdog.
      }
    }
    return STATUS_FILE.get();
  }

  @Override
  public void run() {
    while (true) {
      // Its own work must not make a blocked JVM look busy to the runner's watchdog.
      int looks = watched != null && looksAsleep > LOOKS_AT_OTHERS ? 20 : 1;
      FreeThreads.join(Thread.currentThread(), looks * LOOK_MICROS / 1000);
      Strand strand = Strand.running;
      if (strand == null || strand.outside > 0 || strand.run.threadsStarted == 0) {
        watched = null;
      } else if (strand != watched || strand.run.scheduler.turns != turn) {
        watched = strand;
        turn = strand.run.scheduler.turns;
        looksAsleep = 0;
        firstTicks = -1;
      } else if (strand.statusFile != null) {
        look(strand, looks);
      }
    }
  }

  private void look(Strand strand, int looks) {
    String[] fields;
    try {
      String status = Files.readString(Path.of(strand.statusFile), StandardCharsets.ISO_8859_1);
      fields = status.substring(status.lastIndexOf(')') + 2).split(" ");
    } catch (IOException e) {
      return; // It has ended.
    }
    long ticks = Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
    firstTicks = firstTicks < 0 ? ticks : firstTicks;
    looksAsleep = fields[0].equals("S") ? looksAsleep + looks : 0;
    stalledMicros = looksAsleep * LOOK_MICROS;
    if (ticks - firstTicks > SPIN_TICKS) {
      stalledMicros = (ticks - firstTicks) * 10_000;
      release(strand, "has a thread that computes for long without a wait");
    } else if (looksAsleep >= LOOKS_AT_SOCKET) {
      StackTraceElement[] stack = strand.thread.getStackTrace();
      if (!isBlocked(strand, stack)) {
        return;
      }
      if (SOCKET_CLASSES.matcher(stack[0].getClassName()).matches()) {
        release(strand, "has a thread that waits for a socket");
      } else if (looksAsleep >= LOOKS_AT_OTHERS || strand.run.free.any()) {
        release(strand, "has a thread that blocks outside the simulation");
      }
    }
  }

  /** Not if a debugger or the collector has stopped it, or if it waits for the engine. */
  private static boolean isBlocked(Strand strand, StackTraceElement[] stack) {
    boolean mayNeedClass =
        strand.run.strands.values().stream().anyMatch(each -> each.inInitializer);
    if (stack.length == 0
        || (strand.thread.getState() == Thread.State.RUNNABLE
            && !stack[0].isNativeMethod()
            && !mayNeedClass)) {
      return false;
    }
    for (StackTraceElement frame : stack) {
      if (frame.getModuleName() == null) {
        return !frame.getClassName().startsWith("lowtide.") || UserCode.owns(frame);
      }
    }
    return true;
  }

  private void release(Strand stalled, String why) {
    Run run = stalled.run;
    if (Strand.running != stalled || stalled.outside > 0 || run.scheduler.turns != turn) {
      return;
    }
    if (!stalled.isActor) {
      run.free.release(stalled, 0, why);
      return;
    }
    // The actor may be waiting for one of them, such as the one that serves its socket.
    for (Strand thread : run.scheduler.waiting()) {
      if (thread.kind == Waits.Kind.AWAIT || Monitors.isHeldByAnother(thread.monitor, thread)) {
        continue;
      }
      long left = thread.ready.getAsBoolean() ? 0 : Math.max(thread.due - run.scheduler.now, 0);
      if (left <= stalledMicros) {
        run.free.release(
            thread, left, "blocks or computes while one of its threads is ready to run");
      }
    }
  }
}
