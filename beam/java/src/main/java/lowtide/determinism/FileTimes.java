package lowtide.determinism;

import java.io.File;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.Map;

/**
 * Dates the files that a run writes by the simulated clock. Beam puts a file's time into its
 * records, so with the real one no two runs would agree. The public methods are the agent's hooks.
 */
public final class FileTimes {
  /** A file system's clock may be this coarse. */
  private static final long SLACK_MILLIS = 2000;

  private final long realStart = System.currentTimeMillis();

  /** By path: when it was last opened for writing. */
  private final Map<String, Long> written = new HashMap<>();

  public static long lastModified(long real, File file) {
    Strand strand = Strand.simulated();
    return strand == null ? real : strand.run.fileTimes.timeOf(file, real, strand);
  }

  public static FileTime lastModified(FileTime real, Path file) {
    long millis = lastModified(real.toMillis(), new File(file.toString()));
    return millis == real.toMillis() ? real : FileTime.fromMillis(millis);
  }

  static void wrote(Object file) {
    Strand strand = Strand.simulated();
    if (strand != null && file != null) {
      Map<String, Long> times = strand.run.fileTimes.written;
      times.put(nameOf(file), Math.max(times.getOrDefault(nameOf(file), 0L) + 1, now(strand)));
    }
  }

  /** After a move, or a copy with attributes. */
  static void keep(Object from, Object to) {
    Strand strand = Strand.simulated();
    if (strand != null) {
      Map<String, Long> times = strand.run.fileTimes.written;
      if (times.containsKey(nameOf(from))) {
        times.put(nameOf(to), times.get(nameOf(from)));
      }
    }
  }

  private long timeOf(File file, long real, Strand strand) {
    if (real < realStart - SLACK_MILLIS || real > System.currentTimeMillis() + SLACK_MILLIS) {
      return real; // It is older than the run, or the program has set its time.
    }
    String name = nameOf(file);
    if (name.startsWith(Outside.RUN_FOLDER)) {
      written.putIfAbsent(name, now(strand)); // A folder, or a file that was never opened.
    }
    return written.getOrDefault(name, real);
  }

  private static long now(Strand strand) {
    return strand.actor.surroundings.nowMicros() / 1000;
  }

  private static String nameOf(Object file) {
    return new File(file.toString()).getAbsolutePath().replace("/./", "/");
  }
}
