package lowtide.host;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Reads the value of {@code --classpath}. */
final class ClassPath {
  private ClassPath() {}

  /** A jar that is the input comes first. As for {@code java}, a missing entry is no error. */
  static List<File> of(String input, String classPath) {
    List<File> entries = new ArrayList<>();
    if (input.endsWith(".jar")) {
      entries.add(new File(input));
    }
    add(classPath, entries);
    entries.replaceAll(entry -> entry.toPath().toAbsolutePath().normalize().toFile());
    return entries;
  }

  private static void add(String classPath, List<File> entries) {
    for (String written : classPath.split("[:\\r\\n]")) {
      String entry = written.replace("\uFEFF", "").strip();
      File file = new File(entry);
      if (entry.startsWith("@")) {
        add(read(entry.substring(1)).replaceAll("(?m)(^|:)@", "$1./@"), entries);
      } else if (file.getName().equals("*")) {
        File[] jars =
            file.getAbsoluteFile()
                .getParentFile()
                .listFiles((folder, name) -> name.toLowerCase(Locale.ROOT).endsWith(".jar"));
        entries.addAll(jars == null ? List.of() : Arrays.stream(jars).sorted().toList());
      } else if (!entry.isEmpty()) {
        entries.add(file);
      }
    }
  }

  private static String read(String path) {
    try {
      return Files.readString(Path.of(path));
    } catch (IOException e) {
      throw new BadInput("--classpath: " + path + " cannot be read: " + e);
    }
  }
}
