package lowtide.connectors;

import java.net.InetAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import lowtide.determinism.Network;
import lowtide.host.Place;
import lowtide.runner.Session;

/** Tells of Java's own lookups and connections beyond loopback, and offline refuses them. */
final class NetworkWatcher implements Network.Watcher {
  private final Session session;
  private final List<String> allowed;
  private final boolean offline;

  NetworkWatcher(Session session) {
    this.session = session;
    allowed = session.request().allowedHosts();
    offline = session.request().offline();
  }

  @Override
  public void looksUp(String name) throws UnknownHostException {
    String host = Hosts.plain(name);
    if (Hosts.isListed(host) || Hosts.isReachable(host, allowed)) {
      return;
    }
    if (!Hosts.isOwn(host)) {
      tell(host, host);
    }
    if (offline) {
      throw new UnknownHostException(refusal(host));
    }
  }

  @Override
  public void connects(InetAddress address, int port) throws SocketException {
    // It has the name by which it was found, and asking for that could look it up.
    String name = Hosts.plain(address.toString().replaceFirst("/.*", ""));
    String host = name.isEmpty() ? address.getHostAddress() : name;
    if (address.isLoopbackAddress()
        || address.isAnyLocalAddress()
        || allowed.contains(host)
        || isAllowed(address)) {
      return;
    }
    tell(host, (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
    if (offline) {
      throw new SocketException(refusal(host));
    }
  }

  private boolean isAllowed(InetAddress address) {
    for (String host : allowed) {
      try {
        if (List.of(InetAddress.getAllByName(host)).contains(address)) {
          return true;
        }
      } catch (UnknownHostException e) {
        continue;
      }
    }
    return false;
  }

  private static String refusal(String host) {
    return "--offline refused " + host + "; --allow-host " + host + " lets it through";
  }

  /** It waits for no reply, so any thread may do it. */
  private void tell(String host, String target) {
    Place place = Place.of(new Throwable().getStackTrace());
    session
        .link()
        .tell(
            Services.Call.REACHED_OUT
                .begin()
                .blame(place.blame(Services.transform(), "", ""))
                .text(host)
                .text(target));
  }
}
