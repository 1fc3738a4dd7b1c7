package lowtide.connectors;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which hosts a run may reach. Nothing here looks up a name. */
final class Hosts {
  private static final Pattern ENDPOINT =
      Pattern.compile("(?:.*?//|.*?:@)?(?:[^@/?;]*@)?(?:\\[(.*?)]|([^:/?;,]*)).*");

  /** By name, an address that /etc/hosts gives it. */
  private static final Map<String, String> LISTED = new HashMap<>();

  static {
    for (String line : linesOf("/etc/hosts")) {
      String[] words = line.replaceFirst("#.*", "").trim().split("\\s+");
      Arrays.stream(words).skip(1).forEach(name -> LISTED.putIfAbsent(plain(name), words[0]));
    }
  }

  private static final List<String> OWN_NAME = linesOf("/proc/sys/kernel/hostname");

  private Hosts() {}

  private static List<String> linesOf(String path) {
    try {
      return Files.readAllLines(Path.of(path), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      return List.of();
    }
  }

  static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
  }

  /** From {@code db:5432}, {@code jdbc:mysql://db/shop} and the like. */
  static String of(String endpoint) {
    Matcher parts = ENDPOINT.matcher(endpoint.trim());
    return plain(
        !parts.matches() ? endpoint : parts.group(1) != null ? parts.group(1) : parts.group(2));
  }

  static boolean isListed(String name) {
    return LISTED.containsKey(name);
  }

  static boolean isOwn(String name) {
    return OWN_NAME.stream().anyMatch(name::equalsIgnoreCase);
  }

  static boolean isReachable(String host, List<String> allowed) {
    return Stream.of(host, LISTED.getOrDefault(host, host))
        .anyMatch(
            it ->
                allowed.contains(it)
                    || it.matches("|(.*\\.)?localhost|127\\.[\\d.]+|0\\.0\\.0\\.0|::1"));
  }
}
