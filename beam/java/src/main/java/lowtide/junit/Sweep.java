package lowtide.junit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import lowtide.program.LoneRun;

/** Starts {@code lowtide sweep} on tests of one class, in the build's working folder. */
final class Sweep {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Class<?> type;
  private final SweepOptions options;
  private final Path out = outFolder();
  private String lastError;

  Sweep(Class<?> type, SweepOptions options) {
    this.type = type;
    this.options = options;
  }

  Outcome runOne(String test) throws IOException, InterruptedException {
    Outcome outcome = run(List.of(test)).get(test);
    return outcome != null
        ? outcome
        : new Outcome(Outcome.Kind.NOT_SWEPT, "Lowtide could not sweep " + test + "\n" + lastError);
  }

  /** By test. It is empty if the command refuses one of them. */
  Map<String, Outcome> run(List<String> tests) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(out.resolve(folderName(tests)));
    Path cases = folder.resolve("seeds.xml");
    Path result = folder.resolve("stdout.json");
    Path errors = folder.resolve("stderr.txt");
    Files.deleteIfExists(cases);
    List<String> words = new ArrayList<>(List.of(LoneRun.command(), "sweep"));
    words.addAll(tests);
    words.addAll(options.flags());
    words.addAll(
        List.of(
            "--json", "--out=" + folder, "--junit=" + cases, "--classpath=@" + classPathFile()));
    words.addAll(pipelineOptions());
    ProcessBuilder builder =
        new ProcessBuilder(words).redirectOutput(result.toFile()).redirectError(errors.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    int code = await(LoneRun.start(builder));
    String printed = new String(Files.readAllBytes(errors), StandardCharsets.UTF_8);
    lastError = printed.strip() + "\nIts exit code was " + code;
    // These are GitHub's annotations, which count only in the build's own output.
    printed.lines().filter(line -> line.startsWith("::")).forEach(System.out::println);
    JsonNode report = JSON.readTree(result.toFile());
    return report.has("inputs") && Files.exists(cases) ? SweepReport.read(report, cases) : Map.of();
  }

  /** The command ends its own processes when it is asked to end. */
  private static int await(Process process) throws IOException, InterruptedException {
    Thread stop = new Thread(process::destroy);
    Runtime.getRuntime().addShutdownHook(stop);
    try {
      process.getOutputStream().close();
      return process.waitFor();
    } finally {
      process.destroy();
      Runtime.getRuntime().removeShutdownHook(stop);
    }
  }

  /** A hosted test gets them from the words after {@code --}. */
  private static List<String> pipelineOptions() throws IOException {
    String given = System.getProperty("beamTestPipelineOptions", "");
    List<String> words =
        given.isBlank() ? List.of() : List.of(JSON.readValue(given, String[].class));
    return words.isEmpty() ? words : Stream.concat(Stream.of("--"), words.stream()).toList();
  }

  /** It stays, so that a {@code reproduce} command is short. */
  private Path classPathFile() throws IOException {
    Path file = out.resolve(BuildClassPath.containerOf(type).getFileName() + ".cp");
    Path draft = out.resolve(ProcessHandle.current().pid() + "-" + Thread.currentThread().getId());
    Files.write(draft, BuildClassPath.of(type).stream().map(Path::toString).toList());
    return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private String folderName(List<String> tests) {
    int hash = (tests.stream().sorted().toList() + options.toString()).hashCode();
    return type.getSimpleName().replaceAll("[^\\w]", "_") + String.format("-%08x", hash);
  }

  private static Path outFolder() {
    String given = System.getProperty("lowtide.out", "");
    if (!given.isEmpty()) {
      return Path.of(given);
    }
    return Stream.of("target", "build")
        .map(Path::of)
        .filter(Files::isDirectory)
        .findFirst()
        .map(built -> built.resolve("lowtide"))
        .orElse(Path.of("lowtide-out"));
  }
}
