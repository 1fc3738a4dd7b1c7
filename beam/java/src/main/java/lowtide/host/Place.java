package lowtide.host;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import lowtide.determinism.Determinism;
import lowtide.determinism.UserCode;
import lowtide.wire.Blame;

/** A line of the user's source. */
public record Place(String file, int line) {
  public static final Place UNKNOWN = new Place("", 0);

  private static final List<String> SOURCE_FOLDERS =
      List.of(
          "",
          "src",
          "src/main/java",
          "src/test/java",
          "src/main/kotlin",
          "src/test/kotlin",
          "src/main/scala");

  /** From Gradle's build/classes/java/main up to its project. */
  private static final int MOST_STEPS_UP = 4;

  private static final Map<String, String> FILES = new ConcurrentHashMap<>();

  /** That of the innermost frame of the user's own. */
  public static Place of(StackTraceElement... stack) {
    for (StackTraceElement frame : stack) {
      if (UserCode.owns(frame) && frame.getLineNumber() > 0 && frame.getFileName() != null) {
        String file =
            Determinism.outside(
                () -> FILES.computeIfAbsent(frame.getClassName(), name -> sourceOf(frame)));
        return new Place(file, frame.getLineNumber());
      }
    }
    return UNKNOWN;
  }

  /** Where the innermost of its causes that has a frame of the user's was thrown. */
  public static Place of(Throwable error) {
    Place innermost = UNKNOWN;
    for (Throwable each : Stacks.causesOf(error)) {
      Place place = of(each.getStackTrace());
      innermost = place.line() > 0 ? place : innermost;
    }
    return innermost;
  }

  public Blame blame(String transform, String cause, String detail) {
    return new Blame(transform, cause, detail, file, line);
  }

  /** The path of the source file if it can be found, and else its path within its package. */
  private static String sourceOf(StackTraceElement frame) {
    String inPackage = ProgramClasses.packageOf(frame.getClassName()).replace('.', '/');
    String path = (inPackage.isEmpty() ? "" : inPackage + "/") + frame.getFileName();
    List<File> projects = new ArrayList<>();
    ProgramClasses.Found found = LibraryLoader.get().classes().find(frame.getClassName());
    for (File at = found == null ? null : found.container();
        at != null && projects.size() <= MOST_STEPS_UP;
        at = at.getParentFile()) {
      projects.add(at);
    }
    projects.add(new File("."));
    for (String name : List.of(path, frame.getFileName())) {
      for (File project : projects) {
        for (String folder : SOURCE_FOLDERS) {
          File source = new File(new File(project, folder), name);
          if (source.isFile()) {
            return ProgramClasses.shortPath(source);
          }
        }
      }
    }
    return path;
  }
}
