import static lowtide.harness.World.bundles;
import static lowtide.harness.World.say;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;

public class Draws {
  static final Random SHARED = new Random();

  enum Colour {
    RED,
    GREEN,
    BLUE,
    CYAN,
    PINK,
    GREY
  }

  static class Plain {
    final int number;

    Plain(int number) {
      this.number = number;
    }
  }

  static void drawAll() throws Exception {
    say(Library.draw());
    say(new Random().nextLong());
    say(Math.random());
    say(ThreadLocalRandom.current().nextLong());
    say(new SplittableRandom().nextLong());
    say(new SecureRandom().nextLong());
    say(UUID.randomUUID());
    List<String> letters = new ArrayList<>(List.of("abcdefghijklmn".split("")));
    Collections.shuffle(letters);
    say(String.join("", letters));
    Path file = Files.createTempFile("", "");
    Files.delete(file);
    say(file.getFileName());
  }

  public static void inBundle() {
    bundles(Draws::drawAll);
  }

  public static void inProgram() throws Exception {
    drawAll();
    say(SHARED.nextLong());
  }

  public static void seeded() {
    bundles(() -> say(new Random(42).nextInt()));
  }

  public static void orders() {
    say(Set.of("a", "b", "c", "d", "e"));
    say(Map.of(1, 2, 3, 4, 5, 6));
    say(Set.of(1, 2));
    say(new HashSet<>(List.of(Colour.values())));
    Set<Plain> plain = new HashSet<>();
    for (int i = 0; i < 9; i++) {
      plain.add(new Plain(i));
    }
    say(plain.stream().map(each -> each.number).toList());
    Map<Future<?>, Integer> futures = new HashMap<>();
    for (int i = 0; i < 9; i++) {
      futures.put(i < 5 ? new CompletableFuture<>() : new FutureTask<>(() -> 0), i);
    }
    say(futures.values());
  }
}
