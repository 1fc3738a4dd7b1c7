package lowtide.host;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import lowtide.wire.FromJvm;
import lowtide.wire.In;
import lowtide.wire.Link;
import lowtide.wire.Out;
import lowtide.wire.RunRequest;
import lowtide.wire.ToJvm;

/**
 * The JVM that the {@code lowtide} command starts. It describes a program, or runs it many times.
 */
public final class Main {
  /** Beam's caches keep the classes of each run, so a JVM is replaced after this many. */
  private static final int MOST_RUNS = 400;

  private final Link link;
  private LibraryLoader library;
  private Programs programs;
  private int runs;

  private Main(Link link) {
    this.link = link;
  }

  public static void main(String[] arguments) throws IOException {
    // beam/java/native/jvm.cc opens these.
    Link link =
        new Link(
            new FileInputStream("/proc/self/fd/201"), new FileOutputStream("/proc/self/fd/202"));
    try {
      for (Main host = new Main(link); ; ) {
        link.send(host.answer(link.receive()));
      }
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** The message that ends a run with a fault of the input's, or else of Lowtide's. */
  public static Out messageOf(Throwable error) {
    if (error instanceof BadInput) {
      return Out.of(FromJvm.BAD_INPUT).text(error.getMessage());
    }
    StringWriter trace = new StringWriter();
    error.printStackTrace(new PrintWriter(trace));
    return Out.of(FromJvm.BUG).text(trace.toString());
  }

  private Out answer(In request) {
    try {
      ToJvm kind = request.kind();
      if (request.number() != Link.PROTOCOL_VERSION) {
        throw new BadInput("lowtide.jar is from another release than this command");
      }
      return kind == ToJvm.DESCRIBE
          ? describe(request.text(), request.text())
          : run(RunRequest.read(request));
    } catch (Throwable e) {
      return messageOf(e);
    }
  }

  private Out describe(String input, String classPath) throws ReflectiveOperationException {
    Entry entry = open(input, classPath);
    Class<?> type = entry.load(library.newUserLoader());
    List<String> names = entry.expand(type, programs);
    return Out.of(FromJvm.DONE)
        .list(names, Out::text)
        .list(library.classes().filesOf(type.getName()), Out::text);
  }

  private Out run(RunRequest request) throws ReflectiveOperationException {
    if (runs++ == 0) {
      Watchdog.start(link);
    }
    Entry entry = open(request.entry(), request.classPath());
    UserLoader loader = library.newUserLoader();
    loader.setDefaultAssertionStatus(entry.method() != null);
    boolean fit = programs.run(request, entry.load(loader), entry.method(), link);
    System.out.flush();
    System.err.flush();
    return Out.of(FromJvm.DONE)
        .flag(fit && runs < MOST_RUNS && !library.isTiedToUserLoader() && hasRoom());
  }

  private Entry open(String input, String classPath) throws ReflectiveOperationException {
    if (library != null) {
      return Entry.of(input, library.classes());
    }
    library = new LibraryLoader(ClassPath.of(input, classPath));
    Entry entry = Entry.of(input, library.classes());
    library.classes().belongTo(entry.className());
    library.classes().checkBeam(input);
    programs =
        (Programs)
            library.loadClass("lowtide.program.HostedPrograms").getConstructor().newInstance();
    return entry;
  }

  /** What earlier runs have left in memory must not make a later one run out of it. */
  private static boolean hasRoom() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.totalMemory() - runtime.freeMemory() < runtime.maxMemory() / 2;
  }
}
