package lowtide.harness;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import lowtide.determinism.Abandoned;
import lowtide.determinism.Activity;
import lowtide.determinism.Determinism;
import lowtide.determinism.Surroundings;

/** A simulation of nothing but time, in which the agent is tested without the engine. */
public final class World {
  public static final long START_MICROS = 1_735_689_600_000_000L;

  /** Code that may throw anything. */
  public interface Body {
    void run() throws Exception;
  }

  static World current;

  final List<Object> said = new ArrayList<>();
  final Set<String> told = new TreeSet<>();
  private final List<Party> parties = new ArrayList<>();
  private final SplittableRandom order;
  private long now = START_MICROS;
  private Party turn;
  private int bundles;

  World(long seed) {
    order = seed == 0 ? null : new SplittableRandom(seed);
  }

  /** Adds to the case's result. */
  public static void say(Object what) {
    current.said.add(String.valueOf(what));
  }

  /** Runs bundles side by side, and waits for them as a program waits for its job. */
  public static void bundles(Body... bodies) {
    for (Body body : bodies) {
      start(body, Surroundings.FOREVER);
    }
    awaitBundles();
  }

  /** Starts a bundle whose worker crashes after this long. */
  public static void start(Body body, long lifeMicros) {
    Determinism.outside(() -> current.add(body, lifeMicros));
  }

  public static void awaitBundles() {
    World world = current;
    Determinism.await(() -> world.parties.size() == 1, Surroundings.FOREVER);
  }

  void runProgram(Body body) {
    turn = new Party(Surroundings.FOREVER);
    parties.add(turn);
    try {
      Determinism.runProgram(turn, () -> attempt(body));
    } catch (Abandoned e) {
      say("program abandoned");
    }
  }

  private static void attempt(Body body) {
    try {
      body.run();
    } catch (Exception e) {
      e.printStackTrace();
      say(e);
    }
  }

  private Party add(Body body, long life) {
    Party party = new Party(life == Surroundings.FOREVER ? life : now + life);
    String place = "stage " + bundles++;
    parties.add(party);
    Runnable bundle =
        () -> {
          party.awaitTurn();
          try {
            Determinism.runBundle(place, party, () -> attempt(body));
          } catch (Abandoned e) {
            say("abandoned");
          }
          parties.remove(party);
          if (parties.size() == 1) {
            parties.get(0).wakesAt = now;
          }
          passTurn();
        };
    new Thread(bundle).start();
    return party;
  }

  /** If all wait for ever, the latest is abandoned. */
  private synchronized void passTurn() {
    turn = parties.stream().min(Comparator.comparingLong(each -> each.wakesAt)).orElseThrow();
    if (turn.wakesAt == Surroundings.FOREVER) {
      turn = parties.get(parties.size() - 1);
      turn.crashesAt = now;
    } else {
      now = Math.max(now, turn.wakesAt);
    }
    notifyAll();
  }

  private final class Party implements Surroundings {
    long wakesAt = now;
    long crashesAt;

    Party(long crashesAt) {
      this.crashesAt = crashesAt;
    }

    void awaitTurn() {
      synchronized (World.this) {
        while (turn != this) {
          try {
            World.this.wait();
          } catch (InterruptedException e) {
            throw new IllegalStateException("an interrupt has reached the runner", e);
          }
        }
      }
    }

    @Override
    public long nowMicros() {
      return now;
    }

    @Override
    public void park(long span) {
      if (now < crashesAt) {
        wakesAt = Math.min(span == FOREVER ? span : now + span, crashesAt);
        passTurn();
        awaitTurn();
      }
      if (now >= crashesAt) {
        throw new Abandoned();
      }
    }

    @Override
    public void awoke() {}

    @Override
    public int nextThread(int ready) {
      return order == null ? 0 : order.nextInt(ready);
    }

    @Override
    public void observe(Activity activity) {
      told.add(activity.name());
    }

    @Override
    public void mayDiffer(String reason) {
      told.add("differs: " + reason);
    }

    @Override
    public void blocked(String reason, StackTraceElement[] stack) {
      told.add("blocked: " + reason);
    }

    @Override
    public void escaped(String what) {
      told.add("escaped: " + what);
    }

    @Override
    public void wroteFile(String path) {
      told.add("wrote " + path.substring(path.lastIndexOf('/') + 1));
    }

    @Override
    public void renamedFile(String from, String to) {
      told.add("renamed to " + to.substring(to.lastIndexOf('/') + 1));
    }
  }
}
