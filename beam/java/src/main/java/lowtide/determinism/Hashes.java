package lowtide.determinism;

/** Takes the place of identity hashes, which depend on all that the JVM did before. */
public final class Hashes {
  private Hashes() {}

  /** The JDK's own enums may be keys of maps that were filled before the agent started. */
  public static int ofEnum(int real, Enum<?> constant) {
    Class<?> type = constant.getDeclaringClass();
    return type.getClassLoader() == null
        ? real
        : (type.getName().hashCode() * 31 + constant.name().hashCode()) * 0x9e3779b9 >>> 1;
  }

  /**
   * For a future, or an instance of a user's class: the hash that it has, or else one by its order
   * of use.
   */
  public static int ofInstance(int given, Object instance) {
    if (given != 0) {
      return given;
    }
    String name = instance.getClass().getName();
    Run run = Run.current;
    synchronized (run.hashed) {
      return (int) (Chance.mix(run.hashed.merge(name, 1, Integer::sum), name) >>> 33) | 1 << 30;
    }
  }
}
