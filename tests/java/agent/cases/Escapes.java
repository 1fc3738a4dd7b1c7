import static lowtide.harness.World.bundles;
import static lowtide.harness.World.say;

import com.sun.net.httpserver.HttpServer;
import java.io.FileWriter;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;

public class Escapes {
  public static void files() throws Exception {
    Path folder = Files.createTempDirectory("");
    bundles(
        () -> {
          Files.writeString(folder.resolve("a"), "x");
          new FileWriter(folder.resolve("b").toFile()).close();
          Files.move(folder.resolve("a"), folder.resolve("c"));
          folder.resolve("b").toFile().renameTo(folder.resolve("d").toFile());
        });
  }

  public static void librarysThread() {
    bundles(
        () -> {
          for (int i = 0; i < 3; i++) {
            say(
                Library.Eager.POOL
                    .submit(() -> new ProcessBuilder("sleep", "0.1").start().waitFor())
                    .get());
          }
        });
  }

  public static void process() {
    bundles(() -> say(new ProcessBuilder("sleep", "0.1").start().waitFor()));
  }

  public static void server() throws Exception {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    server.start();
    URI address = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    bundles(
        () -> {
          say(((HttpURLConnection) address.toURL().openConnection()).getResponseCode());
          HttpRequest request = HttpRequest.newBuilder(address).build();
          HttpClient client = HttpClient.newHttpClient();
          say(client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode());
        });
    server.stop(0);
  }

  public static void virtualThread() {
    bundles(
        () -> {
          if (Runtime.version().feature() >= 21) {
            Runnable body = () -> say("ran");
            ((Thread)
                    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body))
                .join();
          }
        });
  }
}
