package lowtide.agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lowtide.determinism.Chance;

/** Rewrites classes so that their time, chance and threads go through lowtide.determinism. */
public final class Agent {
  /** Hooks run while classes are being loaded, and must not then load these. */
  private static final String[] NEEDED_BY_HOOKS = {
    "Chance", "Hashes", "Monitors", "Outside", "Run", "Strand", "Threads", "Unwinding", "Waits"
  };

  private Agent() {}

  public static void premain(String options, Instrumentation instrumentation)
      throws ReflectiveOperationException, UnmodifiableClassException {
    if (Agent.class.getClassLoader() != null) {
      throw new IllegalStateException("the agent's jar must also be named by -Xbootclasspath/a:");
    }
    Module own = Agent.class.getModule();
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(own),
        Map.of(),
        Map.of("java.lang", Set.of(own)),
        Set.of(),
        Map.of());
    for (String name : NEEDED_BY_HOOKS) {
      Class.forName("lowtide.determinism." + name);
    }
    Chance.install();

    // The JVM does not ask this one again when another agent, such as Mockito's, retransforms.
    Transformer forNewClasses = new Transformer(false);
    ClassFileTransformer forLoadedClasses = new Transformer(true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (type.getClassLoader() == null
          && !type.isInterface()
          && JdkEdits.covers(type.getName().replace('.', '/'))
          && instrumentation.isModifiableClass(type)) {
        loaded.add(type);
      }
    }
    instrumentation.addTransformer(forNewClasses, false);
    instrumentation.addTransformer(forLoadedClasses, true);
    instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
    instrumentation.removeTransformer(forLoadedClasses);

    // It keeps the generator that it makes on its first call, which must not be a run's.
    Collections.shuffle(new ArrayList<>());
  }
}
