package lowtide.host;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Code that runs at the start of a library's method, and may take its place. */
public final class Patches {
  /** What a patch returns to let the method run as usual. */
  public static final Object PROCEED = new Object();

  /**
   * For a static method, {@code self} is null. It may change no argument. The patch of a
   * constructor always takes its place, and leaves its fields unset.
   */
  public interface Patch {
    Object call(Object self, Object[] arguments) throws Throwable;
  }

  private record Site(String type, String method, Patch patch) {
    boolean isIn(String name) {
      return type.endsWith(".") ? name.startsWith(type) : name.equals(type);
    }
  }

  private static final List<Site> SITES = new CopyOnWriteArrayList<>();

  private Patches() {}

  /**
   * The class must not be loaded yet, and need not exist.
   *
   * @param type a class's name, or a package's followed by a dot
   * @param method its name, and as much of its descriptor as tells it apart: {@code "run("}
   */
  public static void add(String type, String method, Patch patch) {
    if (isLoaded(type)) {
      throw new IllegalStateException(type + " was loaded before it was patched");
    }
    SITES.add(new Site(type, method, patch));
  }

  /** Whether the libraries' loader has loaded the class. */
  public static boolean isLoaded(String type) {
    return LibraryLoader.get().hasLoaded(type);
  }

  public static boolean isUsers(String type) {
    return LibraryLoader.get().isUsers(type);
  }

  /** Called by the patched method. */
  public static Object call(int site, Object self, Object[] arguments) throws Throwable {
    return SITES.get(site).patch().call(self, arguments);
  }

  static boolean touch(String type) {
    return SITES.stream().anyMatch(site -> site.isIn(type));
  }

  /** -1 if the method has no patch. */
  static int find(String type, String methodAndDescriptor) {
    for (int at = 0; at < SITES.size(); at++) {
      if (SITES.get(at).isIn(type) && methodAndDescriptor.startsWith(SITES.get(at).method())) {
        return at;
      }
    }
    return -1;
  }
}
