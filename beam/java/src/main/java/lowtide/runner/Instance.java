package lowtide.runner;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import lowtide.connectors.PubsubRead;
import lowtide.determinism.Abandoned;
import lowtide.determinism.Determinism;
import lowtide.inspection.Inspection;
import lowtide.translation.Coders;
import lowtide.translation.Elements;
import lowtide.translation.Step;
import lowtide.wire.EngineRecord;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Out;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.util.UserCodeException;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;

/** One stage's DoFns on one worker, with a thread of their own. */
final class Instance {
  private final Job job;
  private final Stage stage;
  private final Strand strand = new Strand(this::runningLabel);
  private final BundleMetrics metrics =
      new BundleMetrics(this::runningLabel, () -> attempt().nowMicros());
  private final List<Inspection.Sighting> sightings = new ArrayList<>();

  /** Each after the one that feeds it. */
  private final List<StepContext> steps = new ArrayList<>();

  private final Deque<StepContext> toTearDown = new ArrayDeque<>();
  private final List<Map.Entry<StepContext, DoFn.BundleFinalizer.Callback>> finalizers =
      new ArrayList<>();
  private Consumer<WindowedValue<?>> entry;
  private StepContext running;
  private Attempt attempt;
  private String place;
  private boolean mustTruncate;
  private Throwable error;

  Instance(Job job, Stage stage) {
    this.job = job;
    this.stage = stage;
  }

  Job job() {
    return job;
  }

  Attempt attempt() {
    return attempt;
  }

  boolean mustTruncate() {
    return mustTruncate;
  }

  String runningLabel() {
    StepContext step = running;
    return step == null ? stage.label() : step.step.label;
  }

  boolean hasEmitted() {
    return running != null && running.emitted > 0;
  }

  /** Returns the step that was running. */
  StepContext enter(StepContext step) {
    StepContext outer = running;
    running = step;
    return outer;
  }

  void afterCommit(StepContext step, DoFn.BundleFinalizer.Callback callback) {
    finalizers.add(Map.entry(step, callback));
  }

  /** For the bundle's own threads. */
  void pause() {
    strand.pause();
  }

  void pauseForEver() {
    job.session().spoilJvm();
    while (true) {
      strand.pause();
    }
  }

  /** Runs a bundle until it ends or sleeps, and returns the answer. See JavaAdapter::process. */
  Out process(In request) {
    place = stage.id() + "/" + request.number();
    attempt = new Attempt(this, job, request.integer());
    boolean onlyIterable = request.flag();
    mustTruncate = request.flag();
    List<EngineRecord> records = request.list(In::record);
    start(() -> runBundle(records, onlyIterable));
    return answer();
  }

  Out resume(long nowMicros) {
    attempt.wake(nowMicros);
    strand.resume();
    return answer();
  }

  void finalizeBundle() {
    for (Map.Entry<StepContext, DoFn.BundleFinalizer.Callback> each : List.copyOf(finalizers)) {
      callBack(
          "bundle finalizer",
          each.getKey(),
          () -> {
            try {
              each.getValue().onBundleSuccess();
            } catch (Exception e) {
              throw UserCodeException.wrap(e);
            }
          });
    }
    finalizers.clear();
  }

  void tearDown() {
    while (!strand.isPaused() && !toTearDown.isEmpty()) {
      StepContext step = toTearDown.pop();
      callBack("teardown", step, step.operation::tearDown);
    }
  }

  /** Its worker is gone, so nothing that a sleeping bundle still does can commit. */
  void discard() {
    if (strand.isPaused()) {
      attempt.abandon();
      strand.resume();
    }
    strand.end();
  }

  private void start(Runnable work) {
    error = null;
    strand.run(
        () -> {
          try {
            MetricsEnvironment.setCurrentContainer(metrics);
            Determinism.runBundle(place, attempt, work);
          } catch (Throwable e) {
            error = e;
          }
        });
  }

  private void callBack(String name, StepContext step, Runnable callback) {
    start(() -> step.run(callback));
    if (error != null && !(Failure.unwrap(error) instanceof Abandoned)) {
      Failure failure = job.failed(step.step.label, error, false);
      job.link()
          .tell(
              Out.of(FromJvm.WARN)
                  .blame(
                      failure
                          .place()
                          .blame(
                              failure.transform(),
                              "callback-error",
                              "its "
                                  + name
                                  + " threw an exception, which a runner ignores:\n"
                                  + failure.text())));
    }
  }

  private Out answer() {
    if (strand.isPaused()) {
      Out slept = Out.of(FromJvm.SLEPT).integer(attempt.sleepMicros());
      return running == null
          ? slept.number(stage.head().id).number(0).number(0)
          : slept.number(running.step.id).number(running.taken).number(running.emitted);
    }
    attempt.close();
    if (error == null) {
      return Out.of(FromJvm.DONE).flag(!finalizers.isEmpty());
    }
    Failure failure =
        job.failed(runningLabel(), error, running != null && !running.step.assertion.isEmpty());
    tearDown();
    return job.answerWith(failure);
  }

  private void runBundle(List<EngineRecord> records, boolean onlyIterable) {
    running = null;
    finalizers.clear();
    metrics.clear();
    sightings.clear();
    if (entry == null) {
      wire();
    }
    for (int at = steps.size() - 1; at >= 0; at--) {
      steps.get(at).startBundle();
    }
    for (EngineRecord record : records) {
      entry.accept(
          switch (stage.head().role) {
            case IMPULSE -> WindowedValues.valueInGlobalWindow(new byte[0]);
            case TOPIC_READ -> readMessage(record);
            case GROUP -> stage.codec().decodeGroup(record, onlyIterable);
            default -> stage.codec().decode(record);
          });
    }
    steps.forEach(StepContext::finishBundle);
    for (StepContext step : steps) {
      if (!step.step.assertion.isEmpty() && step.taken > 0) {
        attempt.tell(Out.of(FromJvm.ASSERTION_RAN).number(step.step.id));
      }
    }
    metrics.handOver(attempt::tell);
    job.inspection().handOver(sightings, attempt::tell);
  }

  /** The read's coder keeps only those parts of a message that it has asked for. */
  private WindowedValue<?> readMessage(EngineRecord record) {
    byte[] value = Coders.encode(stage.entry().coder(), PubsubRead.messageOf(record.value()));
    return stage
        .codec()
        .decode(new EngineRecord(record.key(), value, record.timestamp(), record.window(), null));
  }

  /** Makes the stage's operations and sets them up, from the last to the first. */
  private void wire() {
    Map<Elements, List<Consumer<WindowedValue<?>>>> consumers = new IdentityHashMap<>();
    Function<Elements, List<Consumer<WindowedValue<?>>>> of =
        it -> consumers.computeIfAbsent(it, key -> new ArrayList<>());
    for (int at = 0; at < stage.outputs().size(); at++) {
      int index = at;
      Stage.Output output = stage.outputs().get(at);
      of.apply(output.elements())
          .add(
              element ->
                  output
                      .codec()
                      .encode(
                          element,
                          record ->
                              attempt.tell(Out.of(FromJvm.EMIT).number(index).record(record))));
    }
    for (int at = stage.operations().size() - 1; at >= 0; at--) {
      Step step = stage.operations().get(at);
      StepContext context =
          new StepContext(
              step, this, step.outputs.stream().map(it -> fanOut(it, of.apply(it), true)).toList());
      steps.add(0, context);
      of.apply(step.input()).add(0, context::process);
      toTearDown.push(context);
      context.run(context.operation::setUp);
    }
    entry = fanOut(stage.entry(), of.apply(stage.entry()), !stage.head().isOperation());
  }

  /** The stage that makes a collection is the one that looks at its elements. */
  private Consumer<WindowedValue<?>> fanOut(
      Elements elements, List<Consumer<WindowedValue<?>>> consumers, boolean makes) {
    if (makes) {
      consumers.addAll(
          0, job.inspection().tapsOf(elements, new Codec(elements, false)::encode, sightings));
    }
    return element -> {
      for (Consumer<WindowedValue<?>> consumer : consumers) {
        consumer.accept(element);
      }
    };
  }
}
