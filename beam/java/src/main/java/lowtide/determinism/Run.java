package lowtide.determinism;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** All that the actors of one run share. Nothing of it outlives the run. */
final class Run {
  static volatile Run current = new Run(0, 0);

  final long seed;
  final long dataSeed;
  final Scheduler scheduler = new Scheduler();
  final FreeThreads free = new FreeThreads();
  final FileTimes fileTimes = new FileTimes();
  final Map<Thread, Strand> strands = new ConcurrentHashMap<>();
  final Map<String, Place> places = new HashMap<>();

  /** How many instances of each class have been given a hash. */
  final Map<String, Integer> hashed = new HashMap<>();

  /** The bundles and the program that are inside {@link Surroundings#park}. */
  final Set<Actor> parked = new HashSet<>();

  /** For each place in a library's code, the stretch in which it was first seen. */
  private final Map<String, Long> firstSeen = new HashMap<>();

  /** Counts the times that an actor has begun or woken. */
  long stretches;

  long bundles;
  int threadsStarted;
  int threadsNamed;
  int poolsNamed;
  ForkJoinPool commonPool;
  ScheduledThreadPoolExecutor delayer;

  Run(long seed, long dataSeed) {
    this.seed = seed;
    this.dataSeed = dataSeed;
  }

  Place place(String name) {
    return places.computeIfAbsent(name, unused -> new Place(places.size() + 1));
  }

  /**
   * Whether the judge is to hear of this call. What a library does only once, on first use, it does
   * not do in a warm JVM. So its calls count only once they recur after a sleep or in a new bundle.
   */
  boolean counts(Caller caller) {
    return caller.isUser()
        || firstSeen.computeIfAbsent(caller.site(), site -> stretches) != stretches;
  }

  /** What the attempts at one place hand on to each other. */
  static final class Place {
    final int number;
    int attempts;

    /** What its clock reads ahead of the scheduler's. */
    long offset;

    long latestReading = Long.MIN_VALUE;

    /** Whether it has opened a file or the like, which it may use again unseen. */
    boolean hasHandle;

    Place(int number) {
      this.number = number;
    }
  }
}
