package lowtide.junit;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** The class path that a build or an IDE has given to a test. */
final class BuildClassPath {
  /** A build may bring JUnit's engine itself, and keep it off {@code java.class.path}. */
  private static final List<String> ENGINE_CLASSES =
      List.of("org.junit.jupiter.engine.JupiterTestEngine", "org.junit.platform.engine.TestEngine");

  private final Set<Path> entries = new LinkedHashSet<>();

  private BuildClassPath() {}

  static List<Path> of(Class<?> test) throws IOException {
    BuildClassPath path = new BuildClassPath();
    path.addLoader(test.getClassLoader());
    path.add(containerOf(test));
    for (String name : ENGINE_CLASSES) {
      if (test.getClassLoader().getResource(name.replace('.', '/') + ".class") != null) {
        path.add(containerOf(load(name, test.getClassLoader())));
      }
    }
    return List.copyOf(path.entries);
  }

  /** Its jar, or its folder on the class path. */
  static Path containerOf(Class<?> type) {
    return pathOf(type.getProtectionDomain().getCodeSource().getLocation());
  }

  private void addLoader(ClassLoader loader) throws IOException {
    if (loader == ClassLoader.getSystemClassLoader()) {
      for (String property : List.of("java.class.path", "jdk.module.path")) {
        for (String entry : System.getProperty(property, "").split(File.pathSeparator)) {
          if (!entry.isEmpty()) {
            add(Path.of(entry));
          }
        }
      }
    } else if (loader != null) {
      addLoader(loader.getParent());
      for (URL url : loader instanceof URLClassLoader urls ? urls.getURLs() : new URL[0]) {
        add(pathOf(url));
      }
    }
  }

  /** A jar that only lists others is deleted after the build, so those are taken. */
  private void add(Path entry) throws IOException {
    String listed = listedBy(entry);
    if (listed == null) {
      entries.add(entry.toAbsolutePath().normalize());
      return;
    }
    for (String each : listed.strip().split(" +")) {
      add(Path.of(entry.toUri().resolve(URI.create(each))));
    }
  }

  private static String listedBy(Path entry) throws IOException {
    if (!Files.isRegularFile(entry) || !entry.toString().endsWith(".jar")) {
      return null;
    }
    try (JarFile jar = new JarFile(entry.toFile(), false)) {
      boolean empty = jar.stream().allMatch(it -> it.getName().matches("META-INF/(MANIFEST.MF)?"));
      Manifest manifest = empty ? jar.getManifest() : null;
      return manifest == null ? null : manifest.getMainAttributes().getValue("Class-Path");
    }
  }

  private static Class<?> load(String name, ClassLoader loader) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Path pathOf(URL url) {
    try {
      return Path.of(url.toURI());
    } catch (URISyntaxException e) {
      return Path.of(url.getPath()); // It is not escaped.
    }
  }
}
