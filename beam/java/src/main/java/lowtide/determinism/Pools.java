package lowtide.determinism;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;

/**
 * Gives each run its own copy of the pools that the JDK shares, whose state would otherwise depend
 * on earlier runs. The public methods are the agent's hooks.
 */
public final class Pools {
  /** Those in which a library's static initializer has started a real thread. */
  private static final Set<ThreadPoolExecutor> REAL = ConcurrentHashMap.newKeySet();

  private Pools() {}

  public static void beforeAddingWorker(ThreadPoolExecutor pool) {
    Strand strand = Strand.simulated();
    if (strand != null && Caller.find(strand).initializedClass() != null) {
      REAL.add(pool);
    }
  }

  public static void beforeTask(ThreadPoolExecutor pool) {
    Strand strand = Strand.simulated();
    if (strand != null && REAL.contains(pool) && !Caller.find(strand).isHousekeeping()) {
      strand.run.free.add(() -> !pool.getQueue().isEmpty() || pool.getActiveCount() > 0);
      strand.unhooked(() -> strand.actor.escaped("uses a real thread that a library keeps"));
    }
  }

  static boolean isIdle(Strand thread) {
    return thread.idleInPool
        || (thread.thread instanceof ForkJoinWorkerThread
            && LockSupport.getBlocker(thread.thread) instanceof ForkJoinPool);
  }

  public static void beforeTakingTask(ThreadPoolExecutor pool) {
    Strand strand = Strand.simulated();
    if (strand != null) {
      strand.pool = pool;
      strand.idleInPool = true;
    }
  }

  public static void afterTakingTask() {
    Strand strand = Strand.simulated();
    if (strand != null) {
      strand.idleInPool = false;
    }
  }

  private static Strand caller() {
    Strand strand = Strand.simulated();
    return strand == null ? Strand.runningFree() : strand;
  }

  public static ForkJoinPool common(ForkJoinPool real) {
    Strand strand = caller();
    if (strand == null) {
      return real;
    }
    if (strand.run.commonPool == null) {
      strand.unhooked(() -> strand.run.commonPool = new CommonPool());
    }
    return strand.run.commonPool;
  }

  public static Executor common(Executor real) {
    return caller() == null ? real : common((ForkJoinPool) null);
  }

  /** What times out a CompletableFuture on JDK 17. */
  public static ScheduledThreadPoolExecutor delayer(ScheduledThreadPoolExecutor real) {
    Strand strand = caller();
    if (strand == null) {
      return real;
    }
    if (strand.run.delayer == null) {
      strand.run.delayer = new ScheduledThreadPoolExecutor(1, real.getThreadFactory());
      strand.run.delayer.setRemoveOnCancelPolicy(true);
    }
    return strand.run.delayer;
  }

  /** For the names of a pool's threads. */
  public static int nextNumber(int real) {
    Strand strand = Strand.simulated();
    return strand == null || !Caller.find(strand).isUser() ? real : ++strand.run.poolsNamed;
  }

  private static final class CommonPool extends ForkJoinPool {
    CommonPool() {
      super(getCommonPoolParallelism(), Worker::new, null, false);
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }
  }

  private static final class Worker extends ForkJoinWorkerThread {
    Worker(ForkJoinPool pool) {
      super(pool);
    }

    @Override
    protected void onStart() {
      setName("ForkJoinPool.commonPool-worker-" + (getPoolIndex() + 1));
    }
  }
}
