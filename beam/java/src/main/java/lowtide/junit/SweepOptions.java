package lowtide.junit;

import java.util.ArrayList;
import java.util.List;

/** What a test asks of its sweep. Each feed is NAME=FILE. */
record SweepOptions(int seeds, boolean drain, boolean strict, boolean offline, List<String> feeds) {
  static final int DEFAULT_SEEDS = 20;
  static final SweepOptions DEFAULT =
      new SweepOptions(DEFAULT_SEEDS, false, false, false, List.of());

  /** The flags of {@code lowtide sweep}, which also checks their values. */
  List<String> flags() {
    String override = System.getProperty("lowtide.seeds", "").strip();
    List<String> flags = new ArrayList<>();
    flags.add("--seeds=" + (override.isEmpty() ? String.valueOf(seeds) : override));
    if (drain) {
      flags.add("--drain");
    }
    if (strict || Boolean.getBoolean("lowtide.strict")) {
      flags.add("--strict");
    }
    if (offline) {
      flags.add("--offline");
    }
    String jobs = System.getProperty("lowtide.jobs", "").strip();
    if (!jobs.isEmpty()) {
      flags.add("--jobs=" + jobs);
    }
    feeds.forEach(feed -> flags.add("--feed=" + feed));
    return flags;
  }
}
