package lowtide.junit;

import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * A {@code TestPipeline} looks up the default runner's class before each test, and may do so before
 * Lowtide's rule has its turn. In a project without the DirectRunner, this loader has an empty one.
 */
final class AbsentRunner extends ClassLoader {
  private static final String PATH = "org/apache/beam/runners/direct/DirectRunner";

  private AbsentRunner(ClassLoader parent) {
    super(parent);
  }

  static void pretendPresent() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    if (loader != null
        && !(loader instanceof AbsentRunner)
        && loader.getResource(PATH + ".class") == null) {
      Thread.currentThread().setContextClassLoader(new AbsentRunner(loader));
    }
  }

  static void stopPretending() {
    if (Thread.currentThread().getContextClassLoader() instanceof AbsentRunner loader) {
      Thread.currentThread().setContextClassLoader(loader.getParent());
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (!name.equals(PATH.replace('/', '.'))) {
      throw new ClassNotFoundException(name);
    }
    ClassWriter writer = new ClassWriter(0);
    writer.visit(
        Opcodes.V17,
        Opcodes.ACC_PUBLIC | Opcodes.ACC_ABSTRACT,
        PATH,
        null,
        "org/apache/beam/sdk/PipelineRunner",
        null);
    byte[] bytes = writer.toByteArray();
    return defineClass(name, bytes, 0, bytes.length);
  }
}
