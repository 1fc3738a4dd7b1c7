package lowtide.host;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.function.IntConsumer;

/**
 * What {@link Rewriting} puts in place of some of the JDK's calls.
 *
 * <p>A library that looks for a class by name must find this run's copy of it. The JVM would
 * remember the first copy that the library's own loader had given.
 */
public final class RedirectedCalls {
  private static volatile IntConsumer onExit = status -> Runtime.getRuntime().halt(status);

  private RedirectedCalls() {}

  /** It must not return. */
  public static void onExit(IntConsumer handler) {
    onExit = handler;
  }

  public static void exit(int status) {
    onExit.accept(status);
  }

  public static void exit(Runtime unused, int status) {
    exit(status);
  }

  public static Class<?> forName(String name) throws ClassNotFoundException {
    return forName(name, true, LibraryLoader.get());
  }

  public static Class<?> forName(String name, boolean initialize, ClassLoader loader)
      throws ClassNotFoundException {
    // A library may keep the loader of an earlier run, too.
    boolean ours = loader instanceof LibraryLoader || loader instanceof UserLoader;
    return Class.forName(name, initialize, ours ? LibraryLoader.get().userLoader() : loader);
  }

  /** Reads objects of this run's classes. */
  public static final class ObjectInput extends ObjectInputStream {
    public ObjectInput(InputStream input) throws IOException {
      super(input);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
        throws IOException, ClassNotFoundException {
      try {
        return forName(type.getName(), false, LibraryLoader.get());
      } catch (ClassNotFoundException e) {
        return super.resolveClass(type); // A primitive type.
      }
    }
  }
}
