package lowtide.runner;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import lowtide.determinism.Determinism;
import lowtide.host.Watchdog;

/**
 * A thread that takes turns with its caller, so that its task can pause in mid-call.
 *
 * <p>It waits with the JVM's own monitors, which the agent leaves alone in Lowtide's classes.
 */
final class Strand {
  private final Watchdog.Turn turn;
  private Runnable task;
  private boolean hasTurn;
  private boolean ended;

  /** {@code transform} names what it is running. */
  Strand(Supplier<String> transform) {
    turn =
        new Watchdog.Turn(
            Determinism.outside(
                () -> {
                  Thread thread = new Thread(this::serve, "lowtide-bundle");
                  thread.setDaemon(true);
                  thread.start();
                  return thread;
                }),
            transform);
  }

  /** Returns once the task has ended or paused. It must throw nothing. */
  synchronized void run(Runnable next) {
    task = next;
    resume();
  }

  synchronized void resume() {
    Watchdog.Turn callers = Watchdog.giveTurn(turn);
    pass(true);
    Watchdog.giveTurn(callers);
  }

  /** For the task: gives the turn back until {@link #resume}. */
  synchronized void pause() {
    pass(false);
  }

  synchronized boolean isPaused() {
    return task != null;
  }

  /** Its thread ends, unless a task is paused. */
  synchronized void end() {
    ended = true;
    notifyAll();
  }

  private void serve() {
    for (Runnable next; (next = awaitTask()) != null; ) {
      try {
        next.run();
      } finally {
        Thread.interrupted();
        finishTask();
      }
    }
  }

  private synchronized Runnable awaitTask() {
    await(() -> hasTurn || ended);
    return task;
  }

  private synchronized void finishTask() {
    task = null;
    hasTurn = false;
    notifyAll();
  }

  private void pass(boolean toTask) {
    hasTurn = toTask;
    notifyAll();
    await(() -> hasTurn != toTask);
  }

  private void await(BooleanSupplier done) {
    boolean interrupted = false;
    while (!done.getAsBoolean()) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Determinism.outside(
          () -> {
            Thread.currentThread().interrupt();
            return null;
          });
    }
  }
}
