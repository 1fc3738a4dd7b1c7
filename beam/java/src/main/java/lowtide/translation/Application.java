package lowtide.translation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.runners.TransformHierarchy.Node;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TupleTag;

/** A transform where it was applied, with those that it expanded to. */
record Application(Node node, List<Application> parts) {
  static Application treeOf(Pipeline pipeline) {
    Deque<Application> open = new ArrayDeque<>(List.of(new Application(null, new ArrayList<>())));
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public CompositeBehavior enterCompositeTransform(Node node) {
            visitPrimitiveTransform(node);
            open.push(open.peek().parts.get(open.peek().parts.size() - 1));
            return CompositeBehavior.ENTER_TRANSFORM;
          }

          @Override
          public void leaveCompositeTransform(Node node) {
            open.pop();
          }

          @Override
          public void visitPrimitiveTransform(Node node) {
            open.peek().parts.add(new Application(node, new ArrayList<>()));
          }
        });
    return open.peek().parts.get(0);
  }

  String name() {
    return node.getFullName();
  }

  PTransform<?, ?> transform() {
    return node.getTransform();
  }

  /** All but the side inputs. A Flatten may have one twice. */
  List<PCollection<?>> mainInputs() {
    Set<TupleTag<?>> sides = transform().getAdditionalInputs().keySet();
    List<PCollection<?>> inputs = new ArrayList<>();
    node.getInputs()
        .forEach(
            (tag, input) -> {
              if (!sides.contains(tag)) {
                inputs.add(input);
              }
            });
    return inputs;
  }

  /** Itself and all within it. */
  Stream<Application> all() {
    return Stream.concat(Stream.of(this), parts.stream().flatMap(Application::all));
  }
}
