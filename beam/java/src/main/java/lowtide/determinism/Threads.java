package lowtide.determinism;

import static lowtide.determinism.Surroundings.FOREVER;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import lowtide.determinism.Waits.Kind;

/**
 * Puts the threads that simulated code starts under the scheduler, from their start to their end.
 * The public methods are the agent's hooks.
 */
public final class Threads {
  private static final int MOST_SLEEPS_AT_EXIT = 1_000;

  private Threads() {}

  static boolean ticksForUser(Strand thread) {
    return thread.due != FOREVER && thread.startedForUser;
  }

  public static void beforeStart(Thread thread) {
    Strand simulated = Strand.simulated();
    Strand parent = simulated == null ? Strand.runningFree() : simulated;
    if (parent == null || isTheJvms(thread)) {
      return;
    }
    Unwinding.check(parent);
    parent.unhooked(() -> adopt(thread, parent));
  }

  private static boolean isTheJvms(Thread thread) {
    return thread.getClass().getName().startsWith("jdk.internal.misc.")
        || thread.getName().startsWith("process reaper");
  }

  /** Whether it is of a class in the JDK whose {@code run} has no hook, such as HttpClient's. */
  private static boolean cannotWaitForTurn(Thread thread) {
    ClassLoader loader = thread.getClass().getClassLoader();
    String name = thread.getClass().getName();
    return (loader == null || loader == ClassLoader.getPlatformClassLoader())
        && !name.equals("java.lang.Thread")
        && !name.startsWith("java.util.")
        && !name.startsWith("lowtide.");
  }

  private static void adopt(Thread thread, Strand parent) {
    Caller caller = Caller.find(parent);
    if (caller.isHousekeeping()) {
      return; // It is started once in a JVM, and must last as long.
    }
    Run run = parent.run;
    long seed = Chance.mix(parent.seed, "thread " + ++parent.children);
    Strand child = new Strand(run, thread, parent.actor, false, seed);
    child.owner = parent.lent ? parent.actor : parent.owner;
    child.startedForUser = caller.isForUser() || parent.startedForUser;
    child.startedByLibrary = !caller.isUser() && !caller.isThroughPool();
    child.latestReading = parent.reading();
    if (parent.free) {
      run.free.add(child);
    } else if (cannotWaitForTurn(thread)) {
      run.free.add(child);
      parent.actor.escaped("starts the real thread " + thread.getClass().getName());
    } else {
      child.number = ++run.threadsStarted;
      child.offset = parent.clock() - run.scheduler.now;
      child.lateWakes = parent.lateWakes;
      child.ready = () -> true;
      child.waits = true;
      run.scheduler.add(child);
      StallWatcher.start();
    }
    run.strands.put(thread, child);
  }

  /** At the start of any {@code run()} that may be a thread's. */
  public static void beforeRun(Object self) {
    Strand strand = self == Thread.currentThread() ? Run.current.strands.get(self) : null;
    if (strand == null || strand.isActor || strand.arrived) {
      return;
    }
    strand.outside++;
    strand.statusFile = StallWatcher.ownStatusFile();
    Chance.seedThread(strand);
    strand.arrived = true;
    strand.awaitTurn();
    Waits.resume(strand);
    strand.outside--;
    Unwinding.check(strand);
  }

  public static void beforeExit() {
    Strand strand = Run.current.strands.get(Thread.currentThread());
    if (strand != null && !strand.isActor) {
      strand.outside++;
      strand.ended = true;
      strand.run.strands.remove(strand.thread);
      strand.run.scheduler.remove(strand);
      strand.run.scheduler.endTurn(strand, false);
    }
  }

  public static void beforeVirtualStart(Thread thread) {
    Strand strand = Strand.simulated();
    if (strand != null) {
      strand.run.free.add(thread::isAlive);
      strand.unhooked(() -> strand.actor.escaped("starts a virtual thread"));
    }
  }

  /** For the name of a thread that is given none. */
  public static int nextNumber(int real) {
    Strand strand = Strand.simulated();
    return strand == null || Caller.find(strand).isHousekeeping()
        ? real
        : strand.run.threadsNamed++;
  }

  /** What the user's code gets from {@code getId}. */
  public static long id(Thread thread) {
    Strand strand = Run.current.strands.get(thread);
    if (strand == null || strand.free) {
      return thread.getId();
    }
    return strand.isActor ? strand.owner.place.number : 1_000_000 + strand.number;
  }

  /** A clause for each thread that waits in the user's code. */
  static String whereTheyWait(Run run) {
    StringBuilder lines = new StringBuilder();
    for (Strand each : run.scheduler.waiting()) {
      Arrays.stream(each.thread.getStackTrace())
          .filter(UserCode::owns)
          .findFirst()
          .ifPresent(
              frame ->
                  lines.append(
                      "; the thread '%s' waits at %s:%d"
                          .formatted(
                              each.thread.getName(), frame.getFileName(), frame.getLineNumber())));
    }
    return lines.toString();
  }

  /** As a JVM does at the end of {@code main}, but not for threads that would never end. */
  static void windDown(Strand program) {
    Scheduler scheduler = program.run.scheduler;
    for (int i = 0; i < MOST_SLEEPS_AT_EXIT && !program.abandoned; i++) {
      Waits.await(program, () -> false, 0, Kind.AWAIT);
      long due = scheduler.nextDue(Threads::keepsProgramAlive);
      List<Strand> awaiting = new ArrayList<>(scheduler.waiting());
      awaiting.removeIf(each -> !keepsProgramAlive(each) || each.kind != Kind.AWAIT);
      if (!awaiting.isEmpty()) {
        Strand first = awaiting.get(0);
        Object wait = first.ready;
        Waits.await(program, () -> first.ended || first.ready != wait, FOREVER, Kind.AWAIT);
      } else if (due != FOREVER) {
        Waits.await(program, () -> false, due - scheduler.present(), Kind.AWAIT);
      } else if (!scheduler.any(each -> keepsProgramAlive(each) && scheduler.isReady(each))) {
        return;
      }
    }
  }

  private static boolean keepsProgramAlive(Strand thread) {
    return thread.owner.isProgram && !thread.thread.isDaemon();
  }

  /** Unwinds each thread in a turn of its own. Returns whether all is as it was before the run. */
  static boolean stopAll(Run run) {
    List<Strand> threads = new ArrayList<>(run.strands.values());
    threads.removeIf(each -> each.isActor);
    threads.sort(Comparator.comparingInt(each -> each.number));
    boolean fit = true;
    for (Strand each : threads) {
      each.abandoned = true;
      each.actor = each.owner = new Actor(new Ended(each.latestReading), new Run.Place(0), true);
      // A library may have started it once and for all, and would miss it in the next run.
      fit &= !each.startedByLibrary;
    }
    for (int round = 0; round < threads.size(); round++) {
      for (Strand each : run.scheduler.waiting()) {
        if (!Monitors.isHeldByAnother(each.monitor, each)) {
          run.scheduler.giveTurn(each, each.actor);
        }
      }
    }
    for (Strand each : threads) {
      if (each.free) {
        each.thread.interrupt();
      }
    }
    FreeThreads.poll(() -> !run.free.any(), 200_000);
    if (!fit || run.free.any() || threads.stream().anyMatch(each -> !each.ended)) {
      return false;
    }
    for (Strand each : threads) {
      if (each.pool != null) {
        each.pool.getQueue().clear(); // A library's pool would run these in the next run.
      }
    }
    return true;
  }

  /** The surroundings of threads that unwind after the run. */
  private record Ended(long nowMicros) implements Surroundings {
    @Override
    public void park(long spanMicros) {
      throw new Abandoned();
    }

    @Override
    public void blocked(String reason, StackTraceElement[] stack) {}

    @Override
    public void escaped(String what) {}

    @Override
    public void wroteFile(String path) {}

    @Override
    public void renamedFile(String from, String to) {}
  }
}
