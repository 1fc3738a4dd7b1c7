package lowtide.determinism;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;

/** Shows lookups and connections to a watcher before they start. */
public final class Network {
  /** It may refuse, by throwing. It is called on any thread, outside the simulation. */
  public interface Watcher {
    void looksUp(String name) throws UnknownHostException;

    void connects(InetAddress address, int port) throws SocketException;
  }

  private interface Check {
    void run(Watcher watcher) throws IOException;
  }

  private static volatile Watcher watcher;

  private Network() {}

  /** Null for none. */
  public static void watch(Watcher next) {
    watcher = next;
  }

  /** The agent's hook. */
  public static void looksUp(String name) throws IOException {
    check(it -> it.looksUp(name));
  }

  /** The agent's hook. */
  public static void connects(InetAddress address, int port) throws IOException {
    check(it -> it.connects(address, port));
  }

  /** The agent's hook. */
  public static void sends(InetSocketAddress target) throws IOException {
    connects(target.getAddress(), target.getPort());
  }

  private static void check(Check check) throws IOException {
    Watcher current = watcher;
    IOException refusal =
        current == null
            ? null
            : Determinism.outside(
                () -> {
                  try {
                    check.run(current);
                    return null;
                  } catch (IOException e) {
                    return e;
                  }
                });
    if (refusal != null) {
      throw refusal;
    }
  }
}
