package lowtide.program;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.EngineDiscoveryListener;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.SelectorResolutionResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.store.NamespacedHierarchicalStore;

/**
 * Drives the engine of JUnit 5 or 6 without JUnit's launcher, which a project's class path seldom
 * has. The requests that an engine takes differ between releases, so they are made by reflection.
 */
final class JupiterEngine {
  private final TestEngine engine;
  private final Configuration configuration;

  JupiterEngine(ClassLoader loader) {
    try {
      Class<?> type = loader.loadClass("org.junit.jupiter.engine.JupiterTestEngine");
      engine = (TestEngine) type.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("JUnit's engine could not be made", e);
    }
    configuration = Configuration.read(loader);
  }

  TestDescriptor discover(List<? extends DiscoverySelector> selectors) {
    InvocationHandler request =
        (self, method, arguments) ->
            switch (method.getName()) {
              case "getSelectorsByType" ->
                  selectors.stream().filter(((Class<?>) arguments[0])::isInstance).toList();
              case "getFiltersByType" -> List.of();
              case "getConfigurationParameters" -> configuration;
              case "getDiscoveryListener" -> new FailOnError();
              case "getOutputDirectoryProvider", "getOutputDirectoryCreator" ->
                  outputFolder(method.getReturnType());
              default -> InvocationHandler.invokeDefault(self, method, arguments);
            };
    return engine.discover(
        proxy(EngineDiscoveryRequest.class, request), UniqueId.forEngine(engine.getId()));
  }

  void execute(List<? extends DiscoverySelector> selectors, EngineExecutionListener listener) {
    TestDescriptor root = discover(selectors);
    root.accept(TestDescriptor::prune);
    try {
      engine.execute(request(root, listener));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JUnit is newer than Lowtide knows", e);
    }
  }

  @SuppressWarnings("deprecation")
  private ExecutionRequest request(TestDescriptor root, EngineExecutionListener listener)
      throws ReflectiveOperationException {
    Method create =
        Arrays.stream(ExecutionRequest.class.getMethods())
            .filter(method -> method.getName().equals("create"))
            .max(Comparator.comparing(Method::getParameterCount))
            .orElse(null);
    if (create == null) {
      return new ExecutionRequest(root, listener, configuration);
    }
    Class<?>[] types = create.getParameterTypes();
    Object[] arguments = Arrays.copyOf(new Object[] {root, listener, configuration}, types.length);
    for (int at = 3; at < types.length; at++) {
      arguments[at] =
          switch (types[at].getSimpleName()) {
            case "OutputDirectoryProvider", "OutputDirectoryCreator" -> outputFolder(types[at]);
            case "NamespacedHierarchicalStore" ->
                new NamespacedHierarchicalStore<>(null).newChild();
            case "CancellationToken" -> types[at].getMethod("disabled").invoke(null);
            default -> throw new NoSuchMethodException(create.toString());
          };
    }
    return (ExecutionRequest) create.invoke(null, arguments);
  }

  /** For the files that a test publishes. */
  private static Object outputFolder(Class<?> type) {
    return proxy(type, (self, method, arguments) -> Path.of(System.getProperty("java.io.tmpdir")));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static final class FailOnError implements EngineDiscoveryListener {
    @Override
    public void selectorProcessed(
        UniqueId engine, DiscoverySelector selector, SelectorResolutionResult result) {
      Throwable error = result.getThrowable().orElse(null);
      if (error instanceof LinkageError linkage) {
        throw linkage;
      }
      if (error != null) {
        throw new LinkageError(error.toString(), error);
      }
    }
  }

  private record Configuration(Properties values) implements ConfigurationParameters {
    static Configuration read(ClassLoader loader) {
      Properties values = new Properties();
      try (InputStream file = loader.getResourceAsStream(CONFIG_FILE_NAME)) {
        if (file != null) {
          values.load(file);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      values.putAll(System.getProperties());
      values.put("junit.jupiter.execution.parallel.enabled", "false");
      // A test's timeout is meant for real time, and simulated time runs through days.
      values.put("junit.jupiter.execution.timeout.mode", "disabled");
      // What a test has written is compared between runs, and then goes with the run's folder.
      values.put("junit.jupiter.tempdir.cleanup.mode.default", "never");
      return new Configuration(values);
    }

    @Override
    public Optional<String> get(String key) {
      return Optional.ofNullable(values.getProperty(key));
    }

    @Override
    public Optional<Boolean> getBoolean(String key) {
      return get(key).map(Boolean::parseBoolean);
    }

    @Override
    @SuppressWarnings("deprecation")
    public int size() {
      return values.size();
    }

    @Override
    public Set<String> keySet() {
      return values.stringPropertyNames();
    }
  }
}
