package lowtide.inspection;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import lowtide.wire.FromJvm;
import lowtide.wire.Link;
import lowtide.wire.Out;

/**
 * What the user's transforms write in the run's folders, to compare with the plain run. Beam's own
 * sinks are left out here: they are held to the elements that they are given.
 */
public final class WrittenFiles {
  /** See kRunFolder in beam/java/native/jvm.h. */
  public static final String RUN_FOLDER = "/proc/self/fd/200";

  private static final long MOST_BYTES = 20_000_000;
  private static final Pattern DRAFT = Pattern.compile("(\\.|tmp).*|.*\\.(tmp|part|lock)");

  private record Writer(int job, String step) {
    Out begin(FromJvm kind) {
      return Out.of(kind).number(job).text(step);
    }
  }

  private final boolean inspects;
  private final Map<String, Set<Writer>> writers = new TreeMap<>();

  public WrittenFiles(boolean inspects) {
    this.inspects = inspects;
  }

  public void wrote(String path, int job, String step) {
    if (inspects && !path.equals("/dev/null")) {
      writers.computeIfAbsent(path, key -> new LinkedHashSet<>()).add(new Writer(job, step));
    }
  }

  public void renamed(String from, String to) {
    if (writers.containsKey(from)) {
      writers.put(to, writers.remove(from));
    }
  }

  public void handOver(Link link) {
    Map<Writer, List<Path>> files = new LinkedHashMap<>();
    writers.forEach(
        (name, its) -> {
          Path path = Path.of(name);
          for (Writer writer : its) {
            if (!name.startsWith(RUN_FOLDER + "/")) {
              link.tell(writer.begin(FromJvm.LEAVE_OUT_FILES).text("it writes outside {run_dir}"));
            } else if (Files.isRegularFile(path)
                && !DRAFT.matcher(path.getFileName().toString()).matches()) {
              files.computeIfAbsent(writer, key -> new ArrayList<>()).add(path);
              if (its.size() > 1) {
                link.tell(
                    writer.begin(FromJvm.LEAVE_OUT_FILES).text("another step writes them too"));
              }
            }
          }
        });
    files.forEach(
        (writer, paths) -> {
          try {
            link.tell(writer.begin(FromJvm.ADD_FILE).list(linesOf(paths), Out::text));
          } catch (IOException e) {
            link.tell(
                writer
                    .begin(FromJvm.LEAVE_OUT_FILES)
                    .text(
                        e instanceof CharacterCodingException
                            ? "they are not text"
                            : e.getMessage()));
          }
        });
  }

  /** A first line that all the files share is a header, and counts once. */
  private static List<String> linesOf(List<Path> paths) throws IOException {
    if (paths.stream().mapToLong(path -> path.toFile().length()).sum() > MOST_BYTES) {
      throw new IOException("they are too large");
    }
    List<List<String>> files = new ArrayList<>();
    for (Path path : paths) {
      files.add(Files.readAllLines(path));
    }
    files.removeIf(List::isEmpty);
    boolean header =
        files.stream().map(lines -> lines.get(0)).distinct().count() == 1
            && files.stream().anyMatch(lines -> lines.size() > 1);
    List<String> all = new ArrayList<>();
    files.forEach(
        lines -> all.addAll(lines.subList(header && !all.isEmpty() ? 1 : 0, lines.size())));
    return all;
  }
}
