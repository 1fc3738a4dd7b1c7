package lowtide.runner;

import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import lowtide.wire.In;
import org.apache.beam.sdk.metrics.BoundedTrieResult;
import org.apache.beam.sdk.metrics.DistributionResult;
import org.apache.beam.sdk.metrics.GaugeResult;
import org.apache.beam.sdk.metrics.MetricFiltering;
import org.apache.beam.sdk.metrics.MetricKey;
import org.apache.beam.sdk.metrics.MetricName;
import org.apache.beam.sdk.metrics.MetricQueryResults;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.apache.beam.sdk.metrics.StringSetResult;
import org.joda.time.Instant;

/** Adds up what a job's committed bundles have reported. */
final class JobMetrics {
  private long sum;
  private long count;
  private long min = Long.MAX_VALUE;
  private long max = Long.MIN_VALUE;
  private final Set<List<String>> paths = new LinkedHashSet<>();

  private JobMetrics() {}

  /** Each of {@code published} is from {@link BundleMetrics}. */
  static MetricQueryResults query(List<byte[]> published, MetricsFilter filter) {
    List<Map<MetricKey, JobMetrics>> byKind =
        Arrays.stream(BundleMetrics.Kind.values())
            .<Map<MetricKey, JobMetrics>>map(kind -> new LinkedHashMap<>())
            .toList();
    for (byte[] bundle : published) {
      In in = new In(bundle);
      for (int left = in.index(); left > 0; left--) {
        int kind = in.index();
        MetricKey key = MetricKey.create(in.text(), MetricName.named(in.text(), in.text()));
        byKind
            .get(kind)
            .computeIfAbsent(key, it -> new JobMetrics())
            .add(in, kind == BundleMetrics.Kind.GAUGE.ordinal());
      }
    }
    byKind.forEach(
        totals -> totals.keySet().removeIf(key -> !MetricFiltering.matches(filter, key)));
    Iterator<Map<MetricKey, JobMetrics>> kinds = byKind.iterator();
    return MetricQueryResults.create(
        results(kinds.next(), it -> it.sum),
        results(kinds.next(), it -> DistributionResult.create(it.sum, it.count, it.min, it.max)),
        results(kinds.next(), it -> GaugeResult.create(it.sum, new Instant(it.count))),
        results(
            kinds.next(),
            it ->
                StringSetResult.create(
                    it.paths.stream().map(path -> path.get(0)).collect(Collectors.toSet()))),
        results(kinds.next(), it -> BoundedTrieResult.create(it.leaves())),
        List.of());
  }

  private void add(In in, boolean replaces) {
    sum = (replaces ? 0 : sum) + in.integer();
    count = (replaces ? 0 : count) + in.integer();
    min = Math.min(min, in.integer());
    max = Math.max(max, in.integer());
    paths.addAll(in.list(path -> path.list(In::text)));
  }

  /** The paths that begin no other. Each ends by saying that the trie has not cut it short. */
  private Set<List<String>> leaves() {
    Set<List<String>> leaves = new LinkedHashSet<>(paths);
    for (List<String> path : paths) {
      for (int length = 0; length < path.size(); length++) {
        leaves.remove(path.subList(0, length));
      }
    }
    return leaves.stream()
        .map(path -> Stream.concat(path.stream(), Stream.of("false")).toList())
        .collect(Collectors.toSet());
  }

  private static <T> List<MetricResult<T>> results(
      Map<MetricKey, JobMetrics> totals, Function<JobMetrics, T> value) {
    return totals.entrySet().stream()
        .map(
            it ->
                MetricResult.<T>create(
                    it.getKey(), value.apply(it.getValue()), value.apply(it.getValue())))
        .toList();
  }
}
