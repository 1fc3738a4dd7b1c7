package lowtide.host;

import java.security.SecureClassLoader;
import lowtide.determinism.Determinism;
import lowtide.determinism.UserCode;

/** Loads the user's own classes for one run, so that each run has their static fields afresh. */
final class UserLoader extends SecureClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final LibraryLoader library;

  UserLoader(LibraryLoader library) {
    super(UserCode.LOADER, library);
    this.library = library;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!Determinism.outside(() -> library.isUsers(name))) {
      return library.loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : Determinism.outside(() -> define(name));
    }
  }

  private Class<?> define(String name) {
    byte[] bytes = library.userClassFile(name);
    return defineClass(name, bytes, 0, bytes.length, library.sourceOf(name));
  }
}
