package lowtide.host;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import lowtide.determinism.Determinism;

/** Loads Beam, the other libraries and Lowtide's runner, once for all the runs in a JVM. */
final class LibraryLoader extends URLClassLoader {
  /** These are on the boot class path, with the JDK's classes, which call them. */
  private static final Set<String> BOOT_PACKAGES =
      Set.of("lowtide.agent", "lowtide.determinism", "lowtide.host", "lowtide.wire");

  private static volatile LibraryLoader only;

  static {
    registerAsParallelCapable();
  }

  private final ProgramClasses classes;
  private final Set<String> jdkPackages = new HashSet<>(BOOT_PACKAGES);
  private final Map<String, byte[]> userClassFiles = new ConcurrentHashMap<>();
  private final Set<String> usersAskedFor = ConcurrentHashMap.newKeySet();
  private volatile UserLoader user;

  LibraryLoader(List<File> classPath) {
    super("library", urlsOf(classPath), ClassLoader.getPlatformClassLoader());
    classes = new ProgramClasses(this, classPath);
    ModuleLayer.boot().modules().forEach(module -> jdkPackages.addAll(module.getPackages()));
    System.setProperty(
        "java.class.path", classPath.stream().map(File::getPath).collect(Collectors.joining(":")));
    only = this;
  }

  /** Null unless the command has started this JVM. */
  static LibraryLoader get() {
    return only;
  }

  ProgramClasses classes() {
    return classes;
  }

  UserLoader userLoader() {
    return user;
  }

  /** It becomes this thread's context loader. */
  UserLoader newUserLoader() {
    user = new UserLoader(this);
    Thread.currentThread().setContextClassLoader(user);
    return user;
  }

  /** Whether a library has linked to one of the user's classes, and would keep to that copy. */
  boolean isTiedToUserLoader() {
    return usersAskedFor.stream().anyMatch(name -> findLoadedClass(name) != null);
  }

  boolean hasLoaded(String name) {
    return findLoadedClass(name) != null;
  }

  boolean isUsers(String name) {
    return !jdkPackages.contains(ProgramClasses.packageOf(name)) && classes.isUsers(name);
  }

  byte[] userClassFile(String name) {
    byte[] known = userClassFiles.get(name);
    if (known == null) {
      userClassFiles.put(name, known = Rewriting.ofUserClass(classes.find(name).read()));
    }
    return known;
  }

  CodeSource sourceOf(String name) {
    return new CodeSource(urlOf(classes.find(name).container()), (Certificate[]) null);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (jdkPackages.contains(ProgramClasses.packageOf(name))) {
      return Class.forName(name, false, getSystemClassLoader());
    }
    if (Determinism.outside(() -> isUsers(name))) {
      usersAskedFor.add(name);
      return user.loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded == null && classes.find(name) == null) {
        throw new ClassNotFoundException(name);
      }
      return loaded != null ? loaded : Determinism.outside(() -> define(name));
    }
  }

  private Class<?> define(String name) {
    ProgramClasses.Found found = classes.find(name);
    describePackage(ProgramClasses.packageOf(name), found);
    byte[] bytes = found.read();
    if (!name.startsWith("lowtide.")) {
      bytes = Rewriting.ofLibraryClass(name, bytes, classes.sharesPackageWithUser(name));
    }
    return defineClass(name, bytes, 0, bytes.length, sourceOf(name));
  }

  /** Some libraries read their own version from it. */
  private synchronized void describePackage(String name, ProgramClasses.Found found) {
    if (!found.inJar() || getDefinedPackage(name) != null) {
      return;
    }
    try {
      Manifest manifest = ((JarURLConnection) found.url().openConnection()).getManifest();
      if (manifest != null) {
        definePackage(name, manifest, null);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static URL[] urlsOf(List<File> classPath) {
    List<URL> urls = new ArrayList<>();
    urls.add(urlOf(new File(System.getProperty("lowtide.jar"))));
    classPath.forEach(entry -> urls.add(urlOf(entry)));
    return urls.toArray(URL[]::new);
  }

  private static URL urlOf(File file) {
    try {
      return file.toURI().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
