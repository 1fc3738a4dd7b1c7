package lowtide.program;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import lowtide.determinism.UserCode;
import lowtide.host.Patches;
import lowtide.translation.UserTransforms;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.PipelineOptionsRegistrar;

/** Puts Beam's static fields as they are in a new JVM, so that one run does not change the next. */
final class BeamStatics {
  private static final String SDK = "org.apache.beam.sdk.";

  private static Boolean keepsUsersClasses;

  private BeamStatics() {}

  /** Returns false if a later run in this JVM could still differ from a first. */
  static boolean reset() {
    UserTransforms.forget();
    try {
      if (Patches.isLoaded(SDK + "testing.PAssert")) {
        field(Class.forName(SDK + "testing.PAssert"), "assertCount").setInt(null, 0);
      }
      BeamStatics.<Random>change("values.TupleTag", "RANDOM", it -> it.setSeed(0));
      BeamStatics.<Collection<String>>change(
          "values.TupleTag", "staticInits", it -> it.removeIf(Patches::isUsers));
      BeamStatics.<AtomicLong>change(
          "options.PipelineOptions$AtomicLongFactory", "NEXT_ID", it -> it.set(0));
      BeamStatics.<Map<?, ?>>change(
          "options.ValueProvider$RuntimeValueProvider", "optionsMap", Map::clear);
      // A coder may hold a logical type of the user's.
      BeamStatics.<Map<?, ?>>change("coders.RowCoderGenerator", "GENERATED_CODERS", Map::clear);
      forgetUsersOptions();
    } catch (ReflectiveOperationException e) {
      return false; // Another version of Beam keeps them elsewhere.
    }
    if (keepsUsersClasses == null) {
      keepsUsersClasses =
          registersUsersClasses("coders.CoderProviderRegistrar")
              || registersUsersClasses("schemas.SchemaProviderRegistrar");
    }
    return !keepsUsersClasses;
  }

  /** PipelineOptionsFactory.resetCache would do, but then each run checks all of Beam's again. */
  private static void forgetUsersOptions() throws ReflectiveOperationException {
    if (!Patches.isLoaded(SDK + "options.PipelineOptionsFactory$Cache")) {
      return;
    }
    Object cache =
        ((AtomicReference<?>) field(PipelineOptionsFactory.class, "CACHE").get(null)).get();
    if (((Set<?>) field(cache.getClass(), "registeredOptions").get(cache))
        .removeIf(type -> UserCode.owns((Class<?>) type))) {
      ServiceLoader.load(PipelineOptionsRegistrar.class).stream()
          .filter(provider -> UserCode.owns(provider.type()))
          .forEach(
              provider ->
                  provider.get().getPipelineOptions().forEach(PipelineOptionsFactory::register));
    }
  }

  static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  @SuppressWarnings("unchecked")
  private static <T> void change(String type, String name, Consumer<T> change)
      throws ReflectiveOperationException {
    if (Patches.isLoaded(SDK + type)) {
      change.accept((T) field(Class.forName(SDK + type), name).get(null));
    }
  }

  /** Beam keeps these services for good, and with them the first run's classes. */
  private static boolean registersUsersClasses(String service) {
    try {
      return ServiceLoader.load(Class.forName(SDK + service)).stream()
          .map(ServiceLoader.Provider::type)
          .anyMatch(type -> UserCode.owns(type) && !type.getName().startsWith(SDK));
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
