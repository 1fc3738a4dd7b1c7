package lowtide.host;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** What the command line names: CLASS, CLASS#METHOD or app.jar. The method may be null. */
public record Entry(String input, String className, String method) {
  static Entry of(String input, ProgramClasses classes) {
    String[] parts = input.split("#", 2);
    String given = input.endsWith(".jar") ? mainClassOf(input) : parts[0];
    // A nested class may be written with a dot, as a shell gives `$` a meaning.
    String name = given;
    for (int dot; classes.find(name) == null; ) {
      if ((dot = name.lastIndexOf('.')) < 0) {
        throw new BadInput(
            input
                + ": there is no such file, and no class "
                + given
                + " on the class path. Give the class's full name, and --classpath");
      }
      name = name.substring(0, dot) + "$" + name.substring(dot + 1);
    }
    return new Entry(input, name, parts.length == 2 && !input.endsWith(".jar") ? parts[1] : null);
  }

  /** Null if the class has none. */
  public static Method mainOf(Class<?> type) {
    try {
      Method main = type.getMethod("main", String[].class);
      return Modifier.isStatic(main.getModifiers()) ? main : null;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  Class<?> load(ClassLoader loader) {
    try {
      Class<?> type = Class.forName(className, false, loader);
      type.getMethods();
      return type;
    } catch (ClassNotFoundException | LinkageError e) {
      throw cannotLoad(e);
    }
  }

  /** The inputs that it stands for: itself, or each of its tests. */
  List<String> expand(Class<?> type, Programs programs) {
    List<String> tests;
    try {
      tests = programs.testsOf(type, method);
    } catch (LinkageError e) {
      throw cannotLoad(e);
    }
    if (!tests.isEmpty() && !input.endsWith(".jar")) {
      return tests;
    }
    if (method != null) {
      throw new BadInput(
          input + ": " + className + " has no test '" + method + "', or it is disabled");
    }
    if (mainOf(type) == null) {
      throw new BadInput(input + ": " + className + " has neither a main method nor a JUnit test");
    }
    return List.of(input);
  }

  private BadInput cannotLoad(Throwable error) {
    if (error instanceof NoClassDefFoundError) {
      return new BadInput(
          input
              + ": it needs the class "
              + String.valueOf(error.getMessage()).replace('/', '.')
              + ", which is not on the class path");
    }
    String advice =
        error instanceof UnsupportedClassVersionError ? ". Set JAVA_HOME to a newer Java" : "";
    return new BadInput(input + ": it could not be loaded: " + error + advice);
  }

  private static String mainClassOf(String jar) {
    try (JarFile file = new JarFile(jar)) {
      Manifest manifest = file.getManifest();
      String name = manifest == null ? null : manifest.getMainAttributes().getValue("Main-Class");
      if (name == null) {
        throw new BadInput(
            jar
                + ": its manifest has no Main-Class. Name the class, and give the jar with"
                + " --classpath");
      }
      return name.strip();
    } catch (IOException e) {
      throw new BadInput(jar + ": it cannot be read as a jar: " + e);
    }
  }
}
