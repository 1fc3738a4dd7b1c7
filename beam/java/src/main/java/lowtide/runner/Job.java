package lowtide.runner;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lowtide.inspection.Inspection;
import lowtide.translation.Program;
import lowtide.translation.Step;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Link;
import lowtide.wire.Out;
import lowtide.wire.ToJvm;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.WindowFn;

/** One pipeline on the simulation. It answers the model's requests: see beam/model/adapter.h. */
final class Job {
  private final Session session;
  private final int number;
  private final PipelineOptions options;
  private final List<Stage> stages;
  private final Inspection inspection;
  private final Map<Long, Instance> instances = new LinkedHashMap<>();
  private Failure lastFailure;

  /** {@code plan} is the model's reply to the program. Jobs are numbered from 0. */
  Job(Session session, int number, Program program, PipelineOptions options, In plan) {
    this.session = session;
    this.number = number;
    this.options = options;
    stages = Stage.readAll(plan, program);
    inspection = new Inspection(session.link(), session.request(), plan);
  }

  Session session() {
    return session;
  }

  Link link() {
    return session.link();
  }

  int number() {
    return number;
  }

  PipelineOptions options() {
    return options;
  }

  Inspection inspection() {
    return inspection;
  }

  /** Null if no bundle has failed. */
  Failure lastFailure() {
    return lastFailure;
  }

  Out answer(ToJvm kind, In request) {
    if (kind == ToJvm.MAP_WINDOW || kind == ToJvm.MERGE_WINDOWS) {
      Stage stage = stages.get(request.index());
      try {
        return kind == ToJvm.MAP_WINDOW ? mapWindow(stage, request) : mergeWindows(stage, request);
      } catch (Exception | AssertionError | LinkageError | VirtualMachineError e) {
        return answerWith(failed(stage.label(), e, false));
      }
    }
    long id = request.number();
    if (kind == ToJvm.PROCESS) {
      Stage stage = stages.get(request.index());
      return instances.computeIfAbsent(id, key -> new Instance(this, stage)).process(request);
    }
    Instance instance = instances.get(id);
    switch (kind) {
      case RESUME -> {
        return instance.resume(request.integer());
      }
      case FINALIZE -> instance.finalizeBundle();
      case CLOSE -> instance.tearDown();
      default -> instances.remove(id).discard();
    }
    return Out.of(FromJvm.DONE);
  }

  /** With {@code orderly}, the DoFns that are left are torn down. */
  void end(boolean orderly) {
    for (Instance instance : instances.values()) {
      if (orderly) {
        instance.tearDown();
      }
      instance.discard();
    }
    instances.clear();
  }

  /** Ends the run if no retry could help. */
  Failure failed(String transform, Throwable thrown, boolean inAssertion) {
    Throwable error = Failure.unwrap(thrown);
    session.endIfFatal(transform, error);
    return new Failure(transform, error, inAssertion || error instanceof AssertionError);
  }

  Out answerWith(Failure failure) {
    lastFailure = failure;
    if (failure.place().line() > 0) {
      link()
          .tell(
              Out.of(FromJvm.RAISED_AT).blame(failure.place().blame(failure.transform(), "", "")));
    }
    return Out.of(FromJvm.FAILED)
        .text(failure.transform())
        .text(failure.text())
        .flag(failure.assertion());
  }

  private static Out mapWindow(Stage stage, In request) {
    Step.SideInput side = stage.head().sideInputs.get(request.index());
    BoundedWindow mapped =
        side.view().getWindowMappingFn().getSideInputWindow(stage.codec().decode(request.window()));
    return Out.of(FromJvm.DONE).window(new Codec(side.elements(), false).encode(mapped));
  }

  @SuppressWarnings("unchecked")
  private static Out mergeWindows(Stage stage, In request) throws Exception {
    Codec codec = stage.codec();
    WindowFn<Object, BoundedWindow> fn =
        (WindowFn<Object, BoundedWindow>) stage.head().input().windowing().getWindowFn();
    Set<BoundedWindow> open = new LinkedHashSet<>(request.list(in -> codec.decode(in.window())));
    // For each result, the open windows that went into it, through any number of merges.
    Map<BoundedWindow, Set<BoundedWindow>> sources = new LinkedHashMap<>();
    fn.mergeWindows(
        fn.new MergeContext() {
          @Override
          public Collection<BoundedWindow> windows() {
            return new ArrayList<>(open);
          }

          @Override
          public void merge(Collection<BoundedWindow> parts, BoundedWindow result) {
            Set<BoundedWindow> merged = new LinkedHashSet<>();
            parts.forEach(
                part ->
                    merged.addAll(sources.containsKey(part) ? sources.remove(part) : Set.of(part)));
            sources.computeIfAbsent(result, key -> new LinkedHashSet<>()).addAll(merged);
          }
        });
    sources.entrySet().removeIf(merge -> Set.of(merge.getKey()).containsAll(merge.getValue()));
    return Out.of(FromJvm.DONE)
        .list(
            sources.entrySet(),
            (out, merge) ->
                out.list(merge.getValue(), (to, window) -> to.window(codec.encode(window)))
                    .window(codec.encode(merge.getKey())));
  }
}
