package lowtide.harness;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.TreeSet;
import lowtide.determinism.Abandoned;
import lowtide.determinism.Determinism;

/**
 * Main USER_FOLDER LIBRARY_FOLDER SEEDS CLASS[#METHOD]... runs each public static method as a
 * program, for each seed. It prints a line of tab-separated fields for each run.
 */
public final class Main {
  public static void main(String[] arguments) throws Exception {
    URL[] user = {Path.of(arguments[0]).toUri().toURL()};
    URL[] libraries = {Path.of(arguments[1]).toUri().toURL()};
    ClassLoader library = new URLClassLoader("library", libraries, Main.class.getClassLoader());
    for (int i = 3; i < arguments.length; i++) {
      String[] named = arguments[i].split("#");
      TreeSet<String> cases = new TreeSet<>();
      for (Method each : new URLClassLoader(user, library).loadClass(named[0]).getMethods()) {
        if (Modifier.isStatic(each.getModifiers())
            && (named.length == 1 || named[1].equals(each.getName()))) {
          cases.add(each.getName());
        }
      }
      for (String name : cases) {
        for (String seed : arguments[2].split(",")) {
          Class<?> type = new URLClassLoader("user", user, library).loadClass(named[0]);
          run(type.getMethod(name), Long.parseLong(seed));
        }
      }
    }
    System.exit(0);
  }

  private static void run(Method method, long seed) {
    World world = new World(seed);
    World.current = world;
    Determinism.beginRun(seed, 0);
    world.runProgram(
        () -> {
          try {
            method.invoke(null);
          } catch (InvocationTargetException e) {
            if (!(e.getCause() instanceof Abandoned)) {
              throw e;
            }
          }
        });
    boolean fit = Determinism.endRun();
    System.out.println(
        String.join("\t", method.getName(), "" + seed, "" + world.said, "" + world.told, "" + fit));
  }
}
