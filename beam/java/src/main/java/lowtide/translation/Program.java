package lowtide.translation;

import java.util.List;
import java.util.Map;
import lowtide.determinism.UserCode;
import lowtide.host.Place;

/** A pipeline as the model's steps. No seed bears on it. A step's id is its position. */
public record Program(
    Map<String, Elements> collections,
    List<Transform> transforms,
    List<Step> steps,
    List<Applied> applied) {
  /** A step or a combine. */
  public sealed interface Transform permits Step, Combine {}

  /** The steps of each way to run a Combine.PerKey. The model chooses among them. */
  public record Combine(
      List<Step> unlifted, Step toAccumulators, Step precombine, Step group, Step merge)
      implements Transform {}

  /** As the model's AppliedTransform. */
  public record Applied(
      String name, Place place, List<Elements> outputs, boolean writes, String mayDiffer) {}

  /**
   * Whether each unbounded collection stems from a splittable DoFn of the user's own. Such a DoFn
   * may well end, so it can be tried in batch mode. Beam's unbounded sources cannot.
   */
  public boolean isUnboundedOnlyByAnnotation() {
    return steps.stream()
        .filter(
            step ->
                step.inputs.stream().allMatch(Elements::bounded)
                    && !step.outputs.stream().allMatch(Elements::bounded))
        .allMatch(
            step ->
                step.role == Step.Role.SPLITTABLE
                    && UserCode.owns(step.parDo.signature().fnClass()));
  }

  public boolean bounded() {
    return collections.values().stream().allMatch(Elements::bounded);
  }
}
