package lowtide.translation;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lowtide.connectors.PubsubRead;
import lowtide.translation.Step.Role;
import lowtide.translation.Step.Work;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.CannotProvideCoderException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.IterableCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.CombineFnBase.GlobalCombineFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.reflect.DoFnInvoker;
import org.apache.beam.sdk.transforms.reflect.DoFnInvokers;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;

/** Turns a pipeline into a {@link Program}, or throws {@link Unsupported}. */
public final class Translator {
  private final Pipeline pipeline;
  private final Map<PCollection<?>, Elements> known = new IdentityHashMap<>();
  private final Map<String, Elements> collections = new LinkedHashMap<>();
  private final List<Step> steps = new ArrayList<>();

  private Translator(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  public static Program translate(Pipeline pipeline) {
    Translator translator = new Translator(pipeline);
    Application root = Application.treeOf(pipeline);
    List<Program.Transform> transforms = new ArrayList<>();
    root.parts().forEach(part -> translator.add(part, transforms));
    return new Program(
        translator.collections,
        transforms,
        translator.steps,
        UserTransforms.within(root, translator.known));
  }

  private void add(Application it, List<Program.Transform> into) {
    PTransform<?, ?> transform = it.transform();
    PubsubRead pubsubRead = PubsubRead.of(transform, pipeline.getOptions());
    if (pubsubRead != null) {
      Step step = step(it, Role.TOPIC_READ, Work.NONE);
      step.pubsubRead = pubsubRead;
      into.add(step);
    } else if (transform instanceof ParDo.MultiOutput<?, ?> parDo) {
      addParDo(it, parDo, into);
    } else if (transform instanceof Combine.PerKey<?, ?, ?> combine
        && combine.getSideInputs().isEmpty()) {
      addCombine(it, combine.getFn(), into);
    } else if (roleOf(transform) != null) {
      Step step =
          step(
              it,
              roleOf(transform),
              transform instanceof Window.Assign ? Work.ASSIGN_WINDOWS : Work.NONE);
      step.testStream = transform instanceof TestStream<?> stream ? stream : null;
      into.add(step);
    } else if (it.node()
        .getTransform()
        .getClass()
        .getName()
        .contains("External$ExpandableTransform")) {
      throw new Unsupported(
          it.name(),
          "'"
              + it.name()
              + "' is not written in Java: cross-language transforms are not supported");
    } else if (it.node().isCompositeNode()) {
      it.parts().forEach(part -> add(part, into));
    } else if (!(transform instanceof View.CreatePCollectionView)) {
      throw new Unsupported(
          it.name(),
          "'"
              + it.name()
              + "' is a "
              + transform.getClass().getName()
              + ", a primitive that is not supported");
    }
  }

  private static Role roleOf(PTransform<?, ?> transform) {
    if (transform instanceof Impulse) {
      return Role.IMPULSE;
    } else if (transform instanceof TestStream) {
      return Role.TEST_STREAM;
    } else if (transform instanceof Flatten.PCollections) {
      return Role.FLATTEN;
    } else if (transform instanceof Reshuffle
        || transform instanceof Redistribute.RedistributeByKey) {
      return Role.RESHUFFLE;
    } else if (transform instanceof GroupByKey) {
      return Role.GROUP;
    }
    return transform instanceof Window.Assign ? Role.PLAIN : null;
  }

  private void addParDo(
      Application it, ParDo.MultiOutput<?, ?> parDo, List<Program.Transform> into) {
    PCollection<?> input = it.mainInputs().get(0);
    ParDoSpec spec = ParDoSpec.of(parDo, input);
    DoFnSignature signature = spec.signature();
    boolean keyed =
        signature.usesState()
            || signature.usesTimers()
            || signature.onWindowExpiration() != null
            || signature.processElement().requiresTimeSortedInput();
    Role role =
        signature.processElement().isSplittable()
            ? Role.SPLITTABLE
            : keyed && input.getCoder() instanceof KvCoder ? Role.STATEFUL : Role.PLAIN;
    if (keyed && role == Role.PLAIN) {
      throw new Unsupported(
          it.name(),
          "'" + it.name() + "' has time-sorted input without keys, which is not supported");
    }
    Elements elements = elementsOf(input);
    List<Step.SideInput> sides = sideInputsOf(spec.views().values());
    if (role == Role.SPLITTABLE) {
      Step split =
          between(
              it.name(),
              Work.SPLIT_RESTRICTION,
              elements,
              like(elements, restrictionCoder(parDo, elements)));
      split.parDo = spec;
      split.sideInputs.addAll(sides);
      into.add(split);
      elements = split.output();
    }
    Step step = newStep(role, Work.PAR_DO, it.name());
    step.parDo = spec;
    step.inputs.add(elements);
    step.sideInputs.addAll(sides);
    for (TupleTag<?> tag : spec.tags()) {
      step.outputs.add(elementsOf(it.node().getOutputs().get(tag)));
    }
    step.assertion = assertionOf(it, parDo);
    into.add(step);
  }

  /** Of ((element, empty polls), (restriction, state of the watermark estimator)). */
  private Coder<?> restrictionCoder(ParDo.MultiOutput<?, ?> parDo, Elements elements) {
    DoFnInvoker<?, ?> invoker = DoFnInvokers.invokerFor(parDo.getFn());
    return KvCoder.of(
        KvCoder.of(elements.coder(), VarIntCoder.of()),
        KvCoder.of(
            invoker.invokeGetRestrictionCoder(pipeline.getCoderRegistry()),
            invoker.invokeGetWatermarkEstimatorStateCoder(pipeline.getCoderRegistry())));
  }

  /** The name of the PAssert whose last step this is, or "". */
  private static String assertionOf(Application it, ParDo.MultiOutput<?, ?> parDo) {
    if (!parDo
        .getFn()
        .getClass()
        .getName()
        .equals(PAssert.class.getName() + "$DefaultConcludeFn")) {
      return "";
    }
    var node = it.node();
    while (!(node.getTransform() instanceof PAssert.DefaultConcludeTransform)) {
      node = node.getEnclosingNode();
    }
    return (node.getEnclosingNode().isRootNode() ? node : node.getEnclosingNode()).getFullName();
  }

  /** In the order of their collections, as that of their tags differs from run to run. */
  private List<Step.SideInput> sideInputsOf(Collection<PCollectionView<?>> views) {
    return views.stream()
        .distinct()
        .map(view -> new Step.SideInput(view, elementsOf(view.getPCollection())))
        .sorted(Comparator.comparing(side -> side.elements().id()))
        .toList();
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private void addCombine(Application it, GlobalCombineFn fn, List<Program.Transform> into) {
    Elements pairs = elementsOf(it.mainInputs().get(0));
    KvCoder<?, ?> pairCoder = (KvCoder<?, ?>) pairs.coder();
    List<Program.Transform> parts = new ArrayList<>();
    it.parts().forEach(part -> add(part, parts));
    Coder<?> accumulator;
    try {
      accumulator = fn.getAccumulatorCoder(pipeline.getCoderRegistry(), pairCoder.getValueCoder());
    } catch (CannotProvideCoderException e) {
      into.addAll(parts); // Its accumulators cannot cross a shuffle.
      return;
    }
    List<Step> unlifted = parts.stream().map(Step.class::cast).toList();
    for (Step part : unlifted) {
      part.label = it.name();
      part.attached = true;
    }
    Elements result = unlifted.get(unlifted.size() - 1).output();
    Elements partial = like(pairs, KvCoder.of(pairCoder.getKeyCoder(), accumulator));
    Elements grouped =
        like(result, KvCoder.of(pairCoder.getKeyCoder(), IterableCoder.of(accumulator)));
    Program.Combine combine =
        new Program.Combine(
            unlifted,
            between(it.name(), Work.TO_ACCUMULATORS, pairs, partial),
            between(it.name(), Work.PRECOMBINE, pairs, partial),
            between(it.name(), Work.NONE, partial, grouped),
            between(it.name(), Work.MERGE_ACCUMULATORS, grouped, result));
    combine.toAccumulators().combineFn =
        combine.precombine().combineFn =
            combine.merge().combineFn = SerializableUtils.serializeToByteArray(fn);
    into.add(combine);
  }

  private Step step(Application it, Role role, Work work) {
    Step step = newStep(role, work, it.name());
    it.mainInputs().forEach(input -> step.inputs.add(elementsOf(input)));
    it.node().getOutputs().values().forEach(output -> step.outputs.add(elementsOf(output)));
    return step;
  }

  /** A part of the transform with this label. Without work, it is a grouping. */
  private Step between(String label, Work work, Elements input, Elements output) {
    Step step = newStep(work == Work.NONE ? Role.GROUP : Role.PLAIN, work, label);
    step.inputs.add(input);
    step.outputs.add(output);
    step.attached = true;
    return step;
  }

  private Step newStep(Role role, Work work, String label) {
    steps.add(new Step(steps.size(), role, work, label));
    return steps.get(steps.size() - 1);
  }

  private Elements elementsOf(PCollection<?> collection) {
    return known.computeIfAbsent(
        collection,
        it ->
            like(
                new Elements(
                    "",
                    null,
                    it.getWindowingStrategy(),
                    it.isBounded() == PCollection.IsBounded.BOUNDED),
                it.getCoder()));
  }

  private Elements like(Elements other, Coder<?> coder) {
    Elements made =
        new Elements(
            Integer.toString(1_000_000 + collections.size()),
            coder,
            other.windowing(),
            other.bounded());
    collections.put(made.id(), made);
    return made;
  }
}
