package lowtide.runner;

import lowtide.determinism.Abandoned;
import lowtide.determinism.Activity;
import lowtide.determinism.Surroundings;
import lowtide.host.Place;
import lowtide.host.Stacks;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Out;

/** One try at one bundle, and the callbacks that follow it. */
public final class Attempt implements Surroundings {
  /**
   * What a stand-in says of the restriction that reads it, should that ask to resume.
   *
   * @param ended whether nothing more will come
   * @param position where it is, in the user's terms
   */
  public record Advice(boolean ended, long delayMicros, String position) {}

  /** Of one callback. No judge sees them, so nothing else would end a loop of them. */
  private static final int MOST_SKIPPED_SLEEPS = 100_000;

  /** As event::Activity numbers it. */
  private static final int FIRST_ACTIVITY = 2;

  private final Instance instance;
  private final Job job;
  private long nowMicros;
  private long sleepMicros;
  private int observed;
  private int skippedSleeps;
  private int abandonments;

  /** Whether the model's bundle is there. It is not in a callback, nor after a crash. */
  private boolean open = true;

  private boolean abandoned;
  private Advice advice;
  private Runnable onWaking = () -> {};

  Attempt(Instance instance, Job job, long nowMicros) {
    this.instance = instance;
    this.job = job;
    this.nowMicros = nowMicros;
  }

  /** The full name of the running step. */
  public String transform() {
    return instance.runningLabel();
  }

  /** For the model's bundle. */
  public void tell(Out message) {
    checkOpen();
    job.link().tell(message);
  }

  public In call(Out message) {
    checkOpen();
    return job.link().call(message);
  }

  /** Whether the running step has given output in this bundle. */
  public boolean hasEmitted() {
    return instance.hasEmitted();
  }

  public void advise(Advice given) {
    advice = given;
  }

  /** Null if there is none. */
  Advice advice() {
    return advice;
  }

  void onWaking(Runnable action) {
    onWaking = action;
  }

  long sleepMicros() {
    return sleepMicros;
  }

  void wake(long micros) {
    nowMicros = micros;
    observed = 0;
  }

  /** The engine cannot wait for what runs from now on, so its sleeps only move its clock. */
  void close() {
    open = false;
    onWaking = () -> {};
  }

  void abandon() {
    close();
    abandoned = true;
  }

  boolean hasObserved(Activity activity) {
    return (observed & 1 << activity.ordinal()) != 0;
  }

  private void checkOpen() {
    if (abandoned && ++abandonments > Abandoned.MOST_CATCHES) {
      instance.pauseForEver();
    }
    if (abandoned) {
      throw new Abandoned();
    }
    if (!open) {
      throw new IllegalStateException(
          "output, state, timers and side inputs are not there once the bundle has ended");
    }
  }

  @Override
  public long nowMicros() {
    return nowMicros;
  }

  @Override
  public void park(long spanMicros) {
    if (open) {
      sleepMicros = Math.max(spanMicros, 0);
      instance.pause();
    } else if (!abandoned
        && spanMicros < FOREVER - nowMicros
        && ++skippedSleeps <= MOST_SKIPPED_SLEEPS) {
      nowMicros += spanMicros;
      return;
    }
    abandoned |= !open;
    checkOpen();
  }

  @Override
  public boolean letsOthersRun() {
    return open;
  }

  @Override
  public void awoke() {
    onWaking.run();
  }

  @Override
  public int nextThread(int ready) {
    return open ? call(Out.of(FromJvm.NEXT_THREAD).number(ready)).index() : 0;
  }

  @Override
  public void observe(Activity activity) {
    if (open && !hasObserved(activity)) {
      observed |= 1 << activity.ordinal();
      tell(Out.of(FromJvm.OBSERVE).number(FIRST_ACTIVITY + activity.ordinal()));
    }
  }

  @Override
  public void mayDiffer(String reason) {
    job.inspection().excuse(transform(), reason);
  }

  @Override
  public void blocked(String reason, StackTraceElement[] stack) {
    if (open) {
      Place place = Place.of(stack);
      tell(
          Out.of(FromJvm.BLOCKED)
              .text(transform())
              .text(reason + Stacks.frames(stack))
              .text(place.file())
              .number(place.line()));
    }
  }

  @Override
  public void escaped(String what) {
    job.session().note(transform() + " " + what + ", which the seed does not control");
  }

  @Override
  public void wroteFile(String path) {
    job.session().files().wrote(path, job.number(), transform());
  }

  @Override
  public void renamedFile(String from, String to) {
    job.session().files().renamed(from, to);
  }
}
