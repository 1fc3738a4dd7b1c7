package lowtide.translation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import lowtide.determinism.UserCode;
import lowtide.host.Place;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.values.PCollection;

/** The user's own transforms: where each was applied, and what Beam's are known to do. */
public final class UserTransforms {
  private static final String BATCHES = "it makes batches of any size";
  private static final String CLOCK = "its timestamps may come from the clock";

  /** By the simple name of the outermost class of one of Beam's transforms or CombineFns. */
  private static final Map<String, String> MAY_DIFFER =
      Map.ofEntries(
          Map.entry("Sample", "it samples"),
          Map.entry("BatchElements", BATCHES),
          Map.entry("GroupIntoBatches", BATCHES),
          Map.entry("ApproximateDistinct", "it approximates"),
          Map.entry("ApproximateQuantiles", "it approximates"),
          Map.entry("ApproximateUnique", "it approximates"),
          Map.entry("Deduplicate", "it keeps any one of equal elements"),
          Map.entry("Distinct$WithRepresentativeValues", "it keeps any one of equal elements"),
          Map.entry("Latest", "it keeps any one of equally late elements"),
          Map.entry("Top", "it keeps any of equal elements"),
          Map.entry("FileIO$MatchAll", "it reads the times of files"),
          Map.entry("WriteFiles", "it names its files by chance"),
          Map.entry("Read$Unbounded", CLOCK),
          Map.entry("BoundedReadFromUnboundedSource", CLOCK),
          Map.entry("Watch", "it sees what is there when it polls"));

  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  /** By full name. */
  private static final Map<String, Place> PLACES = new HashMap<>();

  private static final List<Class<?>> LAMBDAS = new ArrayList<>();

  private UserTransforms() {}

  public static void forget() {
    PLACES.clear();
    LAMBDAS.clear();
  }

  /** For a transform's name. Beam would use the class's own, which holds an address. */
  public static String nameOfLambda(Class<?> type) {
    if (!LAMBDAS.contains(type)) {
      LAMBDAS.add(type);
    }
    return "Lambda" + (LAMBDAS.indexOf(type) + 1);
  }

  /**
   * The pipeline is about to expand this transform. It is the user's, unless Beam's own made it.
   */
  public static void applying(String name) {
    PLACES.remove(name);
    WALKER
        .walk(
            frames ->
                frames
                    .dropWhile(frame -> !isApplying(frame))
                    .skip(1)
                    .takeWhile(frame -> !isApplying(frame))
                    .filter(frame -> UserCode.owns(frame.getDeclaringClass()))
                    .findFirst())
        .ifPresent(frame -> PLACES.put(name, Place.of(frame.toStackTraceElement())));
  }

  /** Where the user applied this transform, or the one that it is a part of. */
  public static Place placeOf(String name) {
    for (String at = name; !at.isEmpty(); at = at.substring(0, Math.max(at.lastIndexOf('/'), 0))) {
      if (PLACES.containsKey(at)) {
        return PLACES.get(at);
      }
    }
    return Place.UNKNOWN;
  }

  /** Those within {@code parent} that hold no other of the user's. */
  static List<Program.Applied> within(
      Application parent, Map<PCollection<?>, Elements> collections) {
    List<Program.Applied> applied = new ArrayList<>();
    for (Application part : parent.parts()) {
      if (part.all().skip(1).anyMatch(inner -> PLACES.containsKey(inner.name()))) {
        applied.addAll(within(part, collections));
        continue;
      }
      List<Elements> outputs =
          part.node().getOutputs().values().stream()
              .map(collections::get)
              .filter(Objects::nonNull)
              .toList();
      String mayDiffer =
          part.all()
              .map(UserTransforms::whyItMayDiffer)
              .filter(Objects::nonNull)
              .findFirst()
              .orElse("");
      Class<?> type = part.transform().getClass();
      boolean writes =
          !UserCode.owns(type)
              && type.getName().matches(".*[$.](AutoValue_\\w+_)?(Typed|KafkaValue)?Write\\w*");
      applied.add(
          new Program.Applied(part.name(), placeOf(part.name()), outputs, writes, mayDiffer));
    }
    return applied;
  }

  private static boolean isApplying(StackWalker.StackFrame frame) {
    return frame.getMethodName().equals("applyInternal");
  }

  private static String whyItMayDiffer(Application it) {
    Object kind =
        it.transform() instanceof Combine.PerKey<?, ?, ?> combine
            ? combine.getFn()
            : it.transform();
    if (kind instanceof Read.Unbounded<?> read && UserCode.owns(read.getSource().getClass())) {
      return null; // If the user's reader looks at the clock, that is seen.
    }
    for (Class<?> type = kind.getClass(); type != null; type = type.getSuperclass()) {
      String name = type.getName().substring(type.getName().lastIndexOf('.') + 1);
      String reason = MAY_DIFFER.getOrDefault(name, MAY_DIFFER.get(name.split("\\$")[0]));
      if (reason != null && type.getName().startsWith("org.apache.beam.")) {
        return reason;
      }
    }
    return null;
  }
}
