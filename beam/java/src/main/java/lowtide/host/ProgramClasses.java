package lowtide.host;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import org.objectweb.asm.ClassReader;

/**
 * Finds classes on the class path, and decides which are the user's own.
 *
 * <p>Those in folders are, and those in the jar of the class that is run, unless Beam lies there
 * too. So are those of the same organisation, such as {@code com.shop}, in any jar.
 */
final class ProgramClasses {
  private static final String BEAM = "org.apache.beam.sdk.Pipeline";
  private static final int CLASS_CONSTANT = 7;

  /** The container is a jar, or a folder on the class path. */
  record Found(URL url, File container, boolean inJar) {
    byte[] read() {
      try (InputStream stream = url.openStream()) {
        return stream.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private final URLClassLoader finder;
  private final List<File> folders;
  private final Map<String, Optional<Found>> found = new ConcurrentHashMap<>();
  private final Set<String> packagesOfOwnJar = new HashSet<>();
  private File own;
  private File beams;
  private String organisation;

  ProgramClasses(URLClassLoader finder, List<File> classPath) {
    this.finder = finder;
    this.folders = classPath.stream().filter(File::isDirectory).toList();
  }

  /** Null if there is no such class. */
  Found find(String name) {
    Optional<Found> known = found.get(name);
    if (known == null) {
      found.put(name, known = Optional.ofNullable(search(name)));
    }
    return known.orElse(null);
  }

  void belongTo(String entryClass) {
    Found entry = find(entryClass);
    own = entry.container();
    beams = find(BEAM) == null ? null : find(BEAM).container();
    List<String> parts = Arrays.asList(entryClass.split("\\."));
    int depth =
        entryClass.matches("(org\\.apache|com\\.google)\\..*")
            ? 4
            : entryClass.matches("(io|com)\\.github\\..*") ? 3 : 2;
    organisation = String.join(".", parts.subList(0, Math.min(depth, parts.size() - 1)));
    if (entry.inJar() && !own.equals(beams)) {
      try (JarFile jar = new JarFile(own)) {
        jar.stream()
            .filter(it -> it.getName().endsWith(".class"))
            .forEach(
                it ->
                    packagesOfOwnJar.add(
                        packageOf(it.getName().replace(".class", "").replace('/', '.'))));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  void checkBeam(String input) {
    if (beams == null) {
      throw new BadInput(
          input + ": Beam is not on the class path. Add the program's libraries with --classpath");
    }
    if (find("org.apache.beam.sdk.values.OutputBuilder") == null) {
      throw new BadInput(
          input + ": " + beams.getName() + " is too old: Lowtide needs Beam 2.69 or later");
    }
  }

  boolean isUsers(String name) {
    Found it = name.startsWith("lowtide.") ? null : find(name);
    if (it == null || own == null) {
      return false;
    }
    boolean inOwn = it.container().equals(own);
    if ((inOwn || !it.inJar()) && !it.container().equals(beams)) {
      return true;
    }
    String inPackage = packageOf(name);
    boolean ofOrganisation =
        inPackage.equals(organisation) || inPackage.startsWith(organisation + ".");
    return ofOrganisation && (inOwn || !organisation.startsWith("org.apache"));
  }

  /** Whether some of the user's classes are in the package of this library class. */
  boolean sharesPackageWithUser(String name) {
    String inPackage = packageOf(name);
    for (File folder : folders) {
      String[] files =
          folder.equals(beams) ? null : new File(folder, inPackage.replace('.', '/')).list();
      if (files != null && Arrays.stream(files).anyMatch(file -> file.endsWith(".class"))) {
        return true;
      }
    }
    return packagesOfOwnJar.contains(inPackage);
  }

  /** The jars and class files of this class, and of the user's classes that it leads to. */
  List<String> filesOf(String entryClass) {
    Set<String> files = new LinkedHashSet<>();
    Set<String> seen = new HashSet<>(Set.of(entryClass));
    for (Deque<String> left = new ArrayDeque<>(seen); !left.isEmpty(); ) {
      String name = left.pop();
      Found it = find(name);
      files.add(shortPath(it.inJar() ? it.container() : new File(it.container(), pathOf(name))));
      for (String used : it.inJar() ? List.<String>of() : classesNamedIn(it.read())) {
        if (seen.add(used) && isUsers(used)) {
          left.add(used);
        }
      }
    }
    return List.copyOf(files);
  }

  /** Relative to the working directory, if it lies under that. */
  static String shortPath(File file) {
    Path here = Path.of("").toAbsolutePath();
    Path path = file.toPath().toAbsolutePath().normalize();
    return (path.startsWith(here) ? here.relativize(path) : path).toString();
  }

  static String packageOf(String name) {
    return name.substring(0, Math.max(name.lastIndexOf('.'), 0));
  }

  private static String pathOf(String name) {
    return name.replace('.', '/') + ".class";
  }

  private Found search(String name) {
    URL url = finder.findResource(pathOf(name));
    if (url == null) {
      return null;
    }
    try {
      if (url.openConnection() instanceof JarURLConnection jar) {
        return new Found(url, new File(jar.getJarFileURL().toURI().getPath()), true);
      }
      String path = url.toURI().getPath();
      return new Found(
          url, new File(path.substring(0, path.length() - pathOf(name).length())), false);
    } catch (IOException | URISyntaxException e) {
      throw new BadInput(url + " cannot be read: " + e);
    }
  }

  private static List<String> classesNamedIn(byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    char[] buffer = new char[reader.getMaxStringLength()];
    List<String> names = new ArrayList<>();
    for (int item = 1; item < reader.getItemCount(); item++) {
      int offset = reader.getItem(item);
      if (offset > 0 && reader.readByte(offset - 1) == CLASS_CONSTANT) {
        names.add(reader.readUTF8(offset, buffer).replace('/', '.'));
      }
    }
    return names;
  }
}
