package lowtide.determinism;

import java.io.File;
import java.nio.file.CopyOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Set;

/** Notes the use of files, sockets and processes. The public methods are the agent's hooks. */
public final class Outside {
  /** Each run's own folder has this name, whatever its real one is. */
  static final String RUN_FOLDER = "/proc/self/fd/200";

  /** The JDK reads these once, when they are first needed. */
  private static final String[] SYSTEM_FOLDERS = {
    System.getProperty("java.home"), "/dev/", "/etc/", "/sys/", "/proc/sys/", "/usr/share/"
  };

  private Outside() {}

  private static boolean isTheJvms(String path) {
    for (String folder : SYSTEM_FOLDERS) {
      if (path.startsWith(folder)) {
        return true;
      }
    }
    return path.endsWith(".class") || path.endsWith(".jar");
  }

  private static String absolute(Object file) {
    return new File(file.toString()).getAbsolutePath();
  }

  private static void note(Object file, boolean opens, boolean writes) {
    Strand strand = Strand.simulated();
    if (strand == null || file == null || isTheJvms(file.toString())) {
      return;
    }
    Caller caller = Caller.find(strand);
    // Beam polls for files on the user's behalf, with none of their code on the stack.
    if (!caller.isForUser() && !caller.isWatching()) {
      return;
    }
    strand.unhooked(
        () -> {
          if (strand.run.counts(caller)) {
            strand.actor.usedOutside(opens);
          }
          if (writes) {
            strand.actor.surroundings.wroteFile(absolute(file));
          }
        });
  }

  public static void usesFile(Object file) {
    note(file, false, false);
  }

  private static void opens(Object file, boolean writes) {
    if (writes) {
      FileTimes.wrote(file);
    }
    note(file, true, writes);
  }

  public static void opensToRead(String file) {
    opens(file, false);
  }

  public static void opensToWrite(String file) {
    opens(file, true);
  }

  /** For RandomAccessFile, in whose mode 1 means that it only reads. */
  public static void opensInMode(String file, int mode) {
    opens(file, (mode & 1) == 0);
  }

  public static void opensChannel(Path file, Set<?> options) {
    opens(
        file,
        options.contains(StandardOpenOption.WRITE) || options.contains(StandardOpenOption.APPEND));
  }

  public static void copies(Path from, Path to, CopyOption[] options) {
    opens(to, true);
    if (Arrays.asList(options).contains(StandardCopyOption.COPY_ATTRIBUTES)) {
      FileTimes.keep(from, to);
    }
  }

  public static void renamed(Object from, Object to) {
    usesFile(from);
    FileTimes.keep(from, to);
    Strand strand = Strand.simulated();
    if (strand != null) {
      strand.unhooked(() -> strand.actor.surroundings.renamedFile(absolute(from), absolute(to)));
    }
  }

  public static boolean renamed(boolean done, File from, File to) {
    if (done) {
      renamed(from, to);
    }
    return done;
  }

  /** A file system lists a folder in an order of its own. */
  public static String[] listed(String[] names) {
    if (names != null && Strand.simulated() != null) {
      Arrays.sort(names);
    }
    return names;
  }

  public static String canonical(String real, File file) {
    return file.getPath().startsWith(RUN_FOLDER) ? file.toPath().normalize().toString() : real;
  }

  public static Path canonical(Path real, Path file) {
    return file.startsWith(RUN_FOLDER) ? file.normalize() : real;
  }

  public static void usesSocket() {
    Strand strand = Strand.simulated();
    if (strand != null && !Caller.find(strand).isHousekeeping()) {
      strand.unhooked(() -> strand.actor.escaped("uses a socket"));
    }
  }

  public static Process started(Process process) {
    Strand strand = Strand.simulated();
    if (strand != null) {
      strand.run.free.add(process::isAlive);
      if (!Caller.find(strand).isHousekeeping()) {
        strand.unhooked(() -> strand.actor.escaped("starts a process"));
      }
    }
    return process;
  }
}
