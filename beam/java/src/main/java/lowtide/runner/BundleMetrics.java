package lowtide.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import lowtide.wire.FromJvm;
import lowtide.wire.Out;
import org.apache.beam.sdk.metrics.BoundedTrie;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Distribution;
import org.apache.beam.sdk.metrics.Gauge;
import org.apache.beam.sdk.metrics.MetricName;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.StringSet;

/** Takes down what a bundle's steps report. {@link JobMetrics} reads what it writes. */
final class BundleMetrics implements MetricsContainer {
  private static final long serialVersionUID = 1L;

  enum Kind {
    COUNTER,
    DISTRIBUTION,
    GAUGE,
    STRING_SET,
    BOUNDED_TRIE
  }

  private record Name(Kind kind, String step, MetricName metric) {}

  private final transient Supplier<String> step;
  private final transient Supplier<Long> nowMicros;
  private final transient Map<Name, Update> updates = new LinkedHashMap<>();

  BundleMetrics(Supplier<String> step, Supplier<Long> nowMicros) {
    this.step = step;
    this.nowMicros = nowMicros;
  }

  void clear() {
    updates.clear();
  }

  void handOver(Consumer<Out> bundle) {
    if (!updates.isEmpty()) {
      bundle.accept(
          Out.of(FromJvm.PUBLISH_METRICS)
              .bytes(new Out().list(updates.values(), (out, it) -> it.write(out)).toBytes()));
    }
  }

  private Update of(Kind kind, MetricName metric) {
    return updates.computeIfAbsent(new Name(kind, step.get(), metric), Update::new);
  }

  @Override
  public Counter getCounter(MetricName name) {
    return of(Kind.COUNTER, name);
  }

  @Override
  public Distribution getDistribution(MetricName name) {
    return of(Kind.DISTRIBUTION, name);
  }

  @Override
  public Gauge getGauge(MetricName name) {
    return of(Kind.GAUGE, name);
  }

  @Override
  public StringSet getStringSet(MetricName name) {
    return of(Kind.STRING_SET, name);
  }

  @Override
  public BoundedTrie getBoundedTrie(MetricName name) {
    return of(Kind.BOUNDED_TRIE, name);
  }

  /** A gauge keeps its value as the sum, and its time as the count. */
  private final class Update implements Counter, Distribution, Gauge, StringSet, BoundedTrie {
    private static final long serialVersionUID = 1L;

    private final transient Name name;
    private final transient Set<List<String>> paths = new LinkedHashSet<>();
    private long sum;
    private long count;
    private long min = Long.MAX_VALUE;
    private long max = Long.MIN_VALUE;

    Update(Name name) {
      this.name = name;
    }

    void write(Out out) {
      out.number(name.kind().ordinal())
          .text(name.step())
          .text(getName().getNamespace())
          .text(getName().getName());
      out.integer(sum)
          .integer(count)
          .integer(min)
          .integer(max)
          .list(paths, (to, path) -> to.list(path, Out::text));
    }

    @Override
    public MetricName getName() {
      return name.metric();
    }

    @Override
    public void inc() {
      inc(1);
    }

    @Override
    public void inc(long by) {
      sum += by;
    }

    @Override
    public void dec() {
      inc(-1);
    }

    @Override
    public void dec(long by) {
      inc(-by);
    }

    @Override
    public void update(long value) {
      update(value, 1, value, value);
    }

    @Override
    public void update(long moreSum, long moreCount, long least, long greatest) {
      sum += moreSum;
      count += moreCount;
      min = Math.min(min, least);
      max = Math.max(max, greatest);
    }

    @Override
    public void set(long value) {
      sum = value;
      count = nowMicros.get() / 1000;
    }

    @Override
    public void add(String value) {
      paths.add(List.of(value));
    }

    @Override
    public void add(String... values) {
      if (name.kind() == Kind.STRING_SET) {
        Arrays.stream(values).forEach(this::add);
      } else {
        add(Arrays.asList(values));
      }
    }

    @Override
    public void add(Iterable<String> segments) {
      List<String> path = new ArrayList<>();
      segments.forEach(segment -> path.add(String.valueOf(segment)));
      paths.add(path);
    }
  }
}
