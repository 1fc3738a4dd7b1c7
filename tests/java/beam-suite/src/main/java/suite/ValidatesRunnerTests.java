package suite;

import java.io.File;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.beam.sdk.testing.ValidatesRunner;
import org.apache.beam.sdk.transforms.SplittableDoFnTest;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.experimental.categories.Category;

/** Prints CLASS#METHOD for each active test of Beam's tests jar in the category ValidatesRunner. */
public final class ValidatesRunnerTests {
  private ValidatesRunnerTests() {}

  public static void main(String[] arguments) throws Exception {
    File path =
        new File(
            SplittableDoFnTest.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (JarFile jar = new JarFile(path)) {
      for (String name :
          jar.stream()
              .map(JarEntry::getName)
              .filter(it -> it.endsWith(".class"))
              .sorted()
              .toList()) {
        try {
          print(
              Class.forName(
                  name.replace(".class", "").replace('/', '.'),
                  false,
                  ClassLoader.getSystemClassLoader()));
        } catch (NoClassDefFoundError e) {
          System.err.println(name + " needs " + e.getMessage());
        }
      }
    }
  }

  private static void print(Class<?> type) {
    for (Method method :
        Modifier.isAbstract(type.getModifiers()) ? new Method[0] : type.getMethods()) {
      boolean active =
          method.isAnnotationPresent(Test.class) && !method.isAnnotationPresent(Ignore.class);
      if (active
          && (validates(method.getAnnotation(Category.class))
              || validates(type.getAnnotation(Category.class)))) {
        System.out.println(type.getName() + "#" + method.getName());
      }
    }
  }

  private static boolean validates(Category category) {
    return category != null
        && Arrays.stream(category.value()).anyMatch(ValidatesRunner.class::isAssignableFrom);
  }
}
