package lowtide.determinism;

/** Tells the user's own classes from those of libraries. */
public final class UserCode {
  /** The name of the class loader that defines them. Each run has a new one. */
  public static final String LOADER = "user";

  private UserCode() {}

  public static boolean owns(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader != null && LOADER.equals(loader.getName());
  }

  public static boolean owns(StackTraceElement frame) {
    return LOADER.equals(frame.getClassLoaderName());
  }
}
